"""run --sample on real programs. They burn fixed amounts of CPU time, and the tolerances are very wide."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from recording import DOUBLES, NVTX_WORKLOAD, PROFILE, RUN, message, needs_collector, record
from samples import folded
from support import PROGRAM, ROOT, anomalies, by_name, error_line, report

pytestmark = needs_collector
WORKLOAD = DOUBLES / "sampled-workload"
# More interpreters to try, separated by ":".
PYTHONS = [sys.executable, *filter(None, os.environ.get("DLPERF_PYTHONS", "").split(":"))]
SCRIPT = """\
import random, threading, time, zlib
data = random.randbytes(1 << 19)
def squeeze():
    end = time.thread_time() + 0.2
    while time.thread_time() < end: zlib.compress(data, 9)
def größe():
    list(map(lambda _: squeeze(), [0]))
def in_thread():
    squeeze()
thread = threading.Thread(target=in_thread)
thread.start()
thread.join()
größe()
"""
DEEP_SCRIPT = """\
import time
def spin():
    end = time.thread_time() + 0.2
    while time.thread_time() < end: sum(range(10000))
def descend(depth):
    return list(map(descend, [depth - 1])) if depth else spin()
spin()
descend(200)
"""


def sample(*command, options=(), **more):
    document = record(*command, options=["--sample=499", *options], **more)
    if "sampling-refused" in anomalies(document):
        pytest.skip(message(document, "sampling-refused"))
    if "lost-sample" in anomalies(document):
        pytest.skip("this machine was too busy to keep every record")
    return document


def sample_python(python, script):
    Path("job.py").write_text(script, encoding="utf-8")
    document = sample(python, "job.py")
    for kind in ("unknown-python", "missed-python-stack"):
        if kind in anomalies(document):
            pytest.skip(message(document, kind))
    return document


def total(document, function):
    return sum(row["total_samples"] for row in document["hotspots"] if row["function"] == function)


def under(*functions):
    """The samples whose stack has these functions, one directly inside the other."""
    return sum(
        count for stack, count in folded(PROFILE).items() if f";{';'.join(functions)};" in f";{stack};"
    )


def line_of(path, text):
    return next(number for number, line in enumerate(path.read_text().splitlines(), 1) if text in line)


def test_time_is_split_three_to_one_under_main():
    document = sample(WORKLOAD, "split", 10, 15)
    three, one = under("main", "three_parts", "burn"), under("main", "one_part", "burn")
    assert 1.5 * one < three < 6 * one
    assert total(document, "main") > document["sampling"][0]["samples"] / 2
    hottest = document["hot_lines"][0]
    assert (Path(hottest["file"]).name, hottest["function"]) == ("burn.h", "burn")  # an inlined function
    assert line_of(ROOT / "tests/doubles/burn.h", "the hot line") - hottest["line"] in (0, 1)
    assert by_name(document["concurrency"], "threads")[1]["total_ns"] > 100_000_000


def test_threads_and_children_are_sampled():
    sample("sh", "-c", f"'{WORKLOAD}' family 150; true")
    assert under("in_thread", "burn")
    assert under("in_child", "burn")
    assert under("one_part", "burn")


def test_a_signal_handler_has_its_callers():
    sample(WORKLOAD, "signal", 150)
    assert any(";main;" in stack and ";handle;in_handler;burn" in stack for stack in folded(PROFILE))


def test_stripped_code_is_a_library_and_an_offset_until_its_debug_file_is_found():
    subprocess.run(["objcopy", "--strip-all", WORKLOAD, "bare"], check=True)
    symbols = subprocess.run(["nm", WORKLOAD], capture_output=True, text=True, check=True).stdout
    address = next(int(line.split()[0], 16) for line in symbols.splitlines() if line.endswith(" three_parts"))
    row = by_name(sample("./bare", "split", 50)["hotspots"], "function")[f"bare+{address:#x}"]
    assert (row["library"], row["file"], row["hottest_line"]) == ("bare", None, None)

    notes = subprocess.run(
        ["readelf", "-n", "bare"],
        capture_output=True,
        text=True,
        check=True,
        env={"PATH": os.environ["PATH"]},
    )
    build_id = notes.stdout.split("Build ID: ")[1].split()[0]
    folder = Path("debug/.build-id", build_id[:2])
    folder.mkdir(parents=True)
    subprocess.run(["objcopy", "--only-keep-debug", WORKLOAD, folder / f"{build_id[2:]}.debug"], check=True)
    sample("./bare", "split", 50, env={"DLPERF_DEBUG_PATH": str(Path("debug").absolute())})
    Path("bare").unlink()
    shutil.rmtree("debug")
    assert under("main", "three_parts", "burn")


def test_libraries_that_were_unloaded_keep_their_own_samples():
    words = [
        word for name in ("first", "second") for word in (DOUBLES / f"libsampled-{name}.so", f"in_{name}")
    ]
    rows = by_name(sample(WORKLOAD, "unloaded", 150, *words)["hotspots"], "function")
    assert rows["in_first"]["library"] == "libsampled-first.so"
    assert rows["in_second"]["library"] == "libsampled-second.so"


def test_a_library_that_was_deleted_keeps_its_names():
    sample("true")  # skips now, as the workload would wait for a sampler
    shutil.copy(DOUBLES / "libsampled-first.so", "temporary.so")
    document = sample(WORKLOAD, "deleted", 150, "./temporary.so", "in_first")
    assert not Path("temporary.so").exists()
    assert under("in_first", "burn")
    assert "missing-library" not in anomalies(document)


def test_a_library_that_is_overwritten_does_not_end_the_recording():
    sample("true")  # skips now, as the workload would wait for a sampler
    shutil.copy(DOUBLES / "libsampled-first.so", "rebuilt.so")
    document = sample(WORKLOAD, "truncated", 100, "./rebuilt.so", "in_first")
    assert document["profile"]["exit_status"] == 0
    assert "rebuilt.so" in by_name(document["hotspots"], "library")


@pytest.mark.parametrize("python", PYTHONS)
def test_native_code_is_under_the_python_line_that_called_it(python):
    document = sample_python(python, SCRIPT)
    hottest = next(row for row in document["hot_lines"] if Path(row["file"]).name == "job.py")
    assert (hottest["function"], hottest["line"], hottest["language"]) == ("squeeze", 5, "python")
    stacks = folded(PROFILE)
    assert any("in_thread (job.py);squeeze (job.py);" in stack for stack in stacks)
    assert any(
        "<module> (job.py);größe (job.py);" in stack and "<lambda> (job.py);squeeze (job.py);" in stack
        for stack in stacks
    )


@pytest.mark.parametrize("python", PYTHONS)
def test_a_stack_too_deep_to_unwind_shares_its_root_with_the_others(python):
    sample_python(python, DEEP_SCRIPT)
    stacks = [stack for stack in folded(PROFILE) if "<module> (job.py);" in stack]
    cut = {stack.split("<module>")[0] for stack in stacks if "[unknown callers]" in stack}
    whole = {stack.split("<module>")[0] for stack in stacks if "[unknown callers]" not in stack}
    if not whole:
        pytest.skip("this interpreter cannot be unwound")
    assert cut & whole


def test_a_window_that_never_opens_has_no_samples():
    assert sample(WORKLOAD, "split", 10, options=["--delay", "1h"])["sampling"][0]["samples"] == 0
    assert sample(WORKLOAD, "split", 10, options=["--iterations", "1"])["sampling"][0]["samples"] == 0


def test_where_perf_events_are_forbidden_the_run_goes_on_and_says_how_to_allow_them():
    command = [
        WORKLOAD,
        "forbidden",
        "0",
        PROGRAM,
        RUN[0],
        "--sample",
        *RUN[1:],
        "sh",
        "-c",
        "echo ran; exit 4",
    ]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    if result.returncode == 77:
        pytest.skip("this machine has no seccomp filters")
    assert (result.returncode, result.stdout) == (4, "ran\n")
    assert "--cap-add PERFMON" in result.stderr
    document = report(PROFILE)
    assert "perf_event_paranoid" in message(document, "sampling-refused")
    assert document["sampling"] == document["hotspots"] == []


def test_a_command_that_cannot_start_leaves_nothing():
    result = subprocess.run(
        [PROGRAM, "run", "--sample", "./absent"], capture_output=True, timeout=120, check=False
    )
    assert result.returncode == 127
    assert not [*Path().iterdir(), *Path(os.environ["TMPDIR"]).iterdir()]


@pytest.mark.parametrize("rate", ["0", "10001", "fast", ""])
def test_a_bad_rate_is_refused(rate):
    assert "--sample=999" in error_line("run", f"--sample={rate}", "true", status=2)


def test_the_sampler_reads_the_rank_of_a_process_that_records_nothing_else():
    sample("true")  # skips where sampling is refused
    until_logged = (
        "import os, pathlib; log = pathlib.Path(os.environ['DLPERF_SPOOL'], 'samples.info')\n"
        "while (1234567891).to_bytes(8, 'little') not in log.read_bytes(): pass"
    )
    variables = ["SLURM_PROCID=7", "RANK=none", "RANKS=8", "PMI_RANK=1234567891"]
    document = sample("env", *variables, sys.executable, "-c", until_logged)
    assert [row["rank"] for row in document["ranks"]] == [1234567891]


@pytest.mark.skipif(not Path("/proc/self/io").exists(), reason="this kernel does not count I/O")
def test_the_spool_does_not_count_as_the_programs_writes():
    """A shell's figures include those of the children that it has reaped."""
    script = '"$0" many-names && grep wchar /proc/$$/io > written'
    assert record("sh", "-c", script, NVTX_WORKLOAD, options=["--sample"])["profile"]["events"] > 60000
    assert int(Path("written").read_text().split()[1]) < 1000
