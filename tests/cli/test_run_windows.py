"""Recording a part of a run: capture windows and --max-size, under the stand-in driver and CUPTI."""

from pathlib import Path

import pytest
from recording import DOUBLES, NVTX_WORKLOAD, calls, layer_times, message, needs_collector, query, record
from support import anomalies, by_name, dlperf

pytestmark = needs_collector

WORKLOAD = DOUBLES / "window-workload"
MILLISECOND = 1_000_000


def launched_steps():
    names = query("SELECT name FROM kernels WHERE layer = 'fc' ORDER BY start_ns")
    return [int(name.removeprefix("step_")) for (name,) in names]


def measuring_the_spool(script):
    """The command leaves the size of the process files in the file `size`."""
    return ["sh", "-c", f'{script}; cat "$DLPERF_SPOOL"/*.spool | wc -c >size']


@pytest.mark.parametrize(
    ("options", "steps"),
    [
        (["--iterations", "5"], range(5)),
        (["--profiler-api"], range(100, 110)),
        (["--profiler-api", "--iterations", "3"], range(100, 103)),
        (["--profiler-api", "--iterations", "50"], range(100, 110)),
    ],
)
def test_a_window_has_its_iterations_and_all_the_work_that_they_launched(options, steps):
    document = record(WORKLOAD, "training", options=options)
    assert launched_steps() == list(steps)
    assert layer_times(document)["fc"] == len(steps) * MILLISECOND
    loops = by_name(document["loops"])
    assert (loops["train"]["iterations"], loops["inner"]["iterations"]) == (len(steps), len(steps))
    assert not {"main", "epoch"} & set(calls(document))
    assert set(anomalies(document)) - {"no-launch"} == {"capture-window"}
    assert document["profile"]["complete"]


def test_the_spool_holds_little_beyond_the_window():
    command = [*measuring_the_spool('"$0" training'), WORKLOAD]
    record(*command)
    whole = int(Path("size").read_text())
    record(*command, options=["--iterations", "5"])
    assert int(Path("size").read_text()) < whole / 10


def test_each_process_counts_its_own_iterations():
    record("sh", "-c", '"$0" training; "$0" training', WORKLOAD, options=["--iterations", "2"])
    assert launched_steps() == [0, 1, 0, 1]


def test_pops_of_earlier_ranges_do_not_end_the_loop_around_them():
    document = record(WORKLOAD, "deep", options=["--profiler-api"])
    assert by_name(document["loops"])["outer"]["iterations"] == 1
    assert "nested" not in calls(document)
    assert anomalies(document) == {"capture-window": 1}


def record_server_after_a_delay(*options):
    """A slow machine may not have started the workload when a short delay ends, and gets a longer one."""
    for seconds in (1, 20):
        env = {"SERVER_SECONDS": str(2 * seconds)}
        document = record(WORKLOAD, "server", options=["--delay", str(seconds), *options], env=env)
        if len(launched_steps()) >= 4 and launched_steps()[0] > 0:
            break
    return document


def test_delay_and_duration_cut_a_slice_out_of_the_run():
    document = record_server_after_a_delay("--duration", "700ms")
    assert query("SELECT duration_ns FROM events WHERE name = 'loop:serve'") == [(700 * MILLISECOND,)]
    steps = launched_steps()
    assert steps[0] > 0
    assert steps == list(range(steps[0], steps[-1] + 1))
    assert set(anomalies(document)) - {"no-launch"} == {"capture-window"}


def test_iterations_after_a_delay_are_whole():
    document = record_server_after_a_delay("--iterations", "4")
    first = launched_steps()[0]
    assert first > 0
    assert launched_steps() == list(range(first, first + 4))
    assert calls(document)["iteration"] == 8


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        (["--delay", "1000s"], "shorter --delay"),
        (["--iterations", "1"], "ranges named 'iteration'"),
        (["--profiler-api"], "cudaProfilerStart"),
    ],
)
def test_a_window_that_never_opens_says_why(options, advice):
    document = record(NVTX_WORKLOAD, "hundred-ranges", options=options)
    assert document["profile"]["events"] == 0
    assert advice in message(document, "empty-window")


def test_max_size_bounds_all_processes_together_and_the_job_runs_on():
    script = '"$0" many-names & "$0" many-names; wait; "$0" every-call'
    document = record(*measuring_the_spool(script), NVTX_WORKLOAD, options=["--max-size", "2M"])
    assert 1 << 20 <= int(Path("size").read_text()) <= 2 << 20
    assert 0 < document["profile"]["events"] < 120_000
    assert "--max-size" in message(document, "size-limit")
    assert not document["profile"]["complete"]


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("--delay", "soon"),
        ("--delay", "-1"),
        ("--delay", "999999999s"),
        ("--duration", "0"),
        ("--iterations", "0"),
        ("--iterations", "2.5"),
        ("--max-size", "500"),
        ("--max-size", "2X"),
        ("--max-size", "nan"),
        ("--max-size", ""),
    ],
)
def test_a_bad_limit_is_refused_before_the_job_starts(option, value):
    [line] = dlperf("run", option, value, "touch", "ran", status=2).stderr.splitlines()
    assert f"{option} cannot be '{value}'" in line
    assert not Path("ran").exists()
