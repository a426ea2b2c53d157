"""Records Python programs that use the real frameworks. A recording costs seconds, so tests share them."""

import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from support import PROGRAM, ROOT, report

PROGRAMS = Path(__file__).parent / "programs"
EXAMPLES = ROOT / "examples/python"
# The same on a machine with a GPU as on one without, and the same sums in every run.
ENVIRONMENT = {"CUDA_VISIBLE_DEVICES": "", "OMP_NUM_THREADS": "1", "PYTHONDONTWRITEBYTECODE": ""}


@dataclass
class Recorded:
    path: Path
    stdout: str
    stderr: str
    report: dict

    def query(self, sql, *parameters):
        with closing(sqlite3.connect(f"file:{self.path}?mode=ro", uri=True)) as database:
            return database.execute(sql, parameters).fetchall()

    def layers(self, network):
        return {row["name"]: row for row in self.report["layers"] if row["network"] == network}


def run_in(folder, *command, env=None):
    result = subprocess.run(
        list(map(str, command)),
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        env=os.environ | ENVIRONMENT | {"TMPDIR": str(folder), "XDG_CONFIG_HOME": str(folder)} | (env or {}),
        timeout=1800,
        check=False,
    )
    assert result.returncode == 0, result.stderr
    return result


def record_python(folder, *arguments, options=(), env=None):
    """Records this environment's Python, run with `arguments` in `folder`."""
    path = folder / "run.dlperf"
    result = run_in(
        folder, PROGRAM, "run", "-o", path, "--no-tui", *options, sys.executable, *arguments, env=env
    )
    return Recorded(path, result.stdout, result.stderr, report(path))


def record_and_compare(folder, *arguments, env=None):
    """Records a program, and checks that it prints just what it does on its own."""
    alone = run_in(folder, sys.executable, *arguments)
    recorded = record_python(folder, *arguments, env=env)
    assert alone.stdout
    assert recorded.stdout == alone.stdout
    # Frameworks stamp their log lines, so only the warnings can be compared.
    warnings = [re.findall(r"\w+Warning: .*", text) for text in (recorded.stderr, alone.stderr)]
    assert warnings[0] == warnings[1]
    return recorded
