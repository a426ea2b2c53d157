"""Imports that run out of memory or space part of the way, and imports that run at once.

DLPERF_EXHAUSTIVE=1 fails every call in turn; otherwise an even spread of them.
"""

import gzip
import os
import re
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from kineto import Trace
from nsight import Export
from samples import training_samples
from support import BUILD, EXHAUSTIVE, PROGRAM, SYNTHETIC, dlperf
from training_traces import training_steps

TRIES = 8
CAUSES = {"allocation": "out of memory|Cannot allocate memory", "write": "No space left|disk is full"}
EARLIER = b"the profile that was there before"


def kineto():
    return training_steps(1).save()


def zipped_export():
    export = Export()
    export.nvtx("predict:net", 0, 900)
    export.call("cudaLaunchKernel", 10, 20, correlation=1)
    export.kernel("gemm", 30, 500, correlation=1)
    Path("run.gz").write_bytes(gzip.compress(export.write().read_bytes()))
    return Path("run.gz")


def spool():
    return training_samples().save()


def long_trace():
    """Long enough for the import to use threads."""
    trace = Trace()
    for at in range(0, 15_000, 10):
        trace.launch(at, f"kernel{at % 7}", at + 2, at + 8)
    return trace.save()


def run_failing(kind, first, last, *arguments):
    # The program exits from wherever memory ran out, so what it holds then is no leak.
    sanitizer = f":verify_asan_link_order=0:detect_leaks={int(kind == 'write')}"
    env = os.environ | {
        "LD_PRELOAD": str(BUILD / "tests/doubles/libfaults.so"),
        "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + sanitizer,
        "FAULT_KIND": kind,
        "FAULT_FIRST": str(first),
        "FAULT_LAST": str(last),
    }
    if not first:
        env["FAULT_COUNT_FILE"] = "../calls"
    command = [PROGRAM, *arguments]
    return subprocess.run(command, env=env, capture_output=True, encoding="utf-8", timeout=120, check=False)


def failing_runs(kind, *arguments):
    """A run in which nothing fails, and then those with one failing call, or all from that one on."""
    yield "no fault", run_failing(kind, 0, 0, *arguments)
    calls = int(Path("../calls").read_text())
    errors = 0
    for first in range(1, calls + 1, 1 if EXHAUSTIVE else max(calls // TRIES, 1)):
        for last in (first, 1 << 60):
            result = run_failing(kind, first, last, *arguments)
            label = f"{kind}s {first} to {min(last, calls)} fail: status {result.returncode}, {result.stderr}"
            assert result.returncode in (0, 1), label
            if result.returncode:
                assert re.fullmatch(f"dlperf-tui: .*({CAUSES[kind]}).*\n", result.stderr), label
                errors += 1
            yield label, result
    assert errors, "the double had no effect"


def contents(path):
    """Every row, since threads may lay the same rows out on different pages."""
    with closing(sqlite3.connect(f"file:{path}?immutable=1", uri=True)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {name: database.execute(f"SELECT * FROM [{name}]").fetchall() for (name,) in tables}


def cache_files():
    return list(Path(os.environ["XDG_CACHE_HOME"], "dlperf-tui").glob("*"))


@pytest.mark.parametrize("kind", CAUSES)
@pytest.mark.parametrize("make_input", [kineto, zipped_export, spool, long_trace])
def test_a_failed_import_leaves_the_earlier_profile_or_a_whole_one(kind, make_input):
    source, output = make_input(), Path("out/p.dlperf")
    output.parent.mkdir()
    whole = None
    for label, result in failing_runs(kind, "import", "-o", output, source):
        assert os.listdir("out") == [output.name], label
        assert os.listdir(os.environ["TMPDIR"]) == [], label
        if result.returncode == 0 or output.read_bytes() != EARLIER:
            whole = whole or contents(output)
            assert contents(output) == whole, label
        output.write_bytes(EARLIER)


@pytest.mark.parametrize("kind", CAUSES)
def test_a_failed_report_prints_no_wrong_figure_and_caches_no_partial_profile(kind):
    figures = whole = None
    for label, result in failing_runs(kind, "report", "--format", "json", kineto()):
        if figures is None:
            figures, whole = result.stdout, contents(*cache_files())
        assert result.stdout == figures or (result.returncode and figures.startswith(result.stdout)), label
        for path in cache_files():
            assert re.fullmatch(r"[0-9a-f]{16}\.dlperf", path.name), label
            assert contents(path) == whole, label
            path.unlink()


def test_a_file_that_cannot_be_opened_for_lack_of_memory_is_not_taken_for_missing():
    """A recording's files are opened around the last allocation before an empty folder is refused."""
    folder, empty = spool(), Path("empty")
    empty.mkdir()
    dlperf("import", "-o", "whole.dlperf", folder)
    whole = contents("whole.dlperf")
    run_failing("allocation", 0, 0, "import", "-o", "p.dlperf", empty)
    calls = int(Path("../calls").read_text())
    for first in range(calls - 20, calls + 40):
        result = run_failing("allocation", first, first, "import", "-o", "p.dlperf", folder)
        if result.returncode:
            assert re.search(CAUSES["allocation"], result.stderr)
        else:
            assert contents("p.dlperf") == whole


@pytest.mark.parametrize("cache_mib", ["4096", "0"])
def test_programs_that_open_one_trace_at_once_share_the_cache(cache_mib, monkeypatch):
    monkeypatch.setenv("DLPERF_CACHE_MIB", cache_mib)
    command = ["report", "--format", "json", SYNTHETIC]
    figures = dlperf(*command).stdout
    whole = contents(*cache_files())
    for _ in range(50 if EXHAUSTIVE else 2):
        cache_files()[0].unlink()
        programs = [
            subprocess.Popen([PROGRAM, *command], stdout=subprocess.PIPE, text=True) for _ in range(4)
        ]
        assert [program.communicate(timeout=120)[0] for program in programs] == [figures] * 4
        assert [program.returncode for program in programs] == [0] * 4
        assert [contents(path) for path in cache_files()] == [whole]
    assert dlperf(*command).stdout == figures
