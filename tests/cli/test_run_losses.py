"""What a recording could not keep must not turn into wrong figures, or change the program."""

import subprocess
import sys
from pathlib import Path

import pytest
from recording import CUDA_WORKLOAD, calls, needs_collector, record
from support import BUILD, anomalies

pytestmark = needs_collector


def test_a_profiler_that_takes_the_records_is_noticed():
    document = record(CUDA_WORKLOAD, "takeover")
    assert "cupti-taken-over" in anomalies(document)
    assert document["profile"]["complete"] is False
    assert document["loops"][0]["iterations"] == document["devices"][0]["kernels"] == 10


def test_lost_gpu_records_are_not_idle_time():
    document = record(CUDA_WORKLOAD, "steps-after-a-flood", options=["--max-size", "1M"])
    assert "size-limit" in anomalies(document)
    assert document["loops"][0]["iterations"] == document["devices"][0]["kernels"] == 10


def test_early_allocations_leave_room_for_the_window():
    document = record(CUDA_WORKLOAD, "early-allocations", options=["--iterations", "3", "--max-size", "2M"])
    assert set(anomalies(document)) == {"capture-window", "memory-unknown"}
    assert (document["devices"][0]["kernels"], document["devices"][0]["peak_memory_bytes"]) == (3, None)


@pytest.mark.parametrize("time", ["1m", "1min", "0.02h", "60"])
def test_a_minute_is_not_a_millisecond(time):
    whole = calls(record(CUDA_WORKLOAD, "takeover"))
    assert calls(record(CUDA_WORKLOAD, "takeover", options=["--duration", time])) == whole
    assert calls(record(CUDA_WORKLOAD, "takeover", options=["--delay", time])) == {}


def test_shapes_reaches_a_function_that_a_plugin_carries_itself():
    if not list(BUILD.glob("collectors/libdlperf-shapes.so")):
        pytest.skip("the shapes library was not built")
    Path("plugin.c").write_text(
        "int cublasSgemm_v2(void *h, int a, int b, int m, int n, int k) { return 42; }\n"
        "int work(void) { return cublasSgemm_v2(0, 0, 0, 1, 1, 1); }\n"
    )
    subprocess.run(["cc", "-shared", "-fPIC", "-o", "plugin.so", "plugin.c"], check=True)
    script = "import ctypes, sys; sys.exit(ctypes.CDLL('./plugin.so').work())"
    assert record(sys.executable, "-c", script, options=["--shapes"], status=42)["profile"]["events"] == 1
