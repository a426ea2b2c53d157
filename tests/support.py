"""Finds the built programs and runs them as a user would."""

import csv
import json
import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("DLPERF_BUILD", ROOT / "build")).resolve()
PROGRAM = BUILD / "dlperf-tui"
SYNTHETIC = ROOT / "testdata/synthetic-vae-gpu.json"
CORPUS = Path(os.environ["DLPERF_CORPUS"]).resolve() if os.environ.get("DLPERF_CORPUS") else None
EXHAUSTIVE = bool(os.environ.get("DLPERF_EXHAUSTIVE"))


def dlperf(*arguments, status=0, env=None, stdin=""):
    """Runs the program and checks its exit status. `env` adds to the environment."""
    result = subprocess.run(
        [PROGRAM, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env=os.environ | (env or {}),
        timeout=120,
        check=False,
    )
    assert result.returncode == status, result.stderr
    return result


def report(path, *options):
    return json.loads(dlperf("report", "--format", "json", *options, path).stdout)


def sql(path, statement, *parameters):
    """Runs one statement on an SQLite file, commits it, and returns its rows."""
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement, parameters).fetchall()


def expected_accounts(corpus):
    """From the corpus's expected.tsv: {file: {ordinal: {field of the device: value}}}."""
    files = {}
    with open(corpus / "expected.tsv") as table:
        for row in csv.DictReader(table, delimiter="\t"):
            devices, ordinal = files.setdefault(row.pop("file"), {}), int(row.pop("device"))
            devices[ordinal] = {key: int(value) for key, value in row.items()}
    return files


def by_name(rows, key="name"):
    return {row[key]: row for row in rows}


def anomalies(document):
    return {row["kind"]: row["count"] for row in document["anomalies"]}


def error_line(*arguments, status=1, env=None):
    """Runs the program, and checks that it fails with one line and no output."""
    result = dlperf(*arguments, status=status, env=env)
    assert result.stdout == ""
    assert result.stderr.startswith("dlperf-tui: ")
    assert result.stderr.count("\n") == 1, result.stderr
    return result.stderr


def play(path, *steps):
    """The screen after scripted keys; see tui/play.c."""
    command = [BUILD / "tests/play", path, *(word for step in steps for word in step.split(" "))]
    result = subprocess.run(
        command, capture_output=True, encoding="utf-8", timeout=None if EXHAUSTIVE else 600, check=False
    )
    assert result.returncode == 0, result.stderr
    return result.stdout
