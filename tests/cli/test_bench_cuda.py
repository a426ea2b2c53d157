"""bench and diff on recordings of the stand-in CUDA. Only bounds that hold by construction are asserted."""

import json

from recording import CUDA_WORKLOAD, STAND_IN_CUPTI, needs_collector
from support import dlperf

pytestmark = needs_collector
MS = 1_000_000
REFUSED = {"STAND_IN_REFUSE": "35"}


def bench(*options, status=0, env=None):
    arguments = ["--format", "json", "--iterations", 4, "--warmup", 1, *options]
    env = {"DLPERF_CUPTI": str(STAND_IN_CUPTI)} | (env or {})
    result = dlperf("bench", *arguments, "--", CUDA_WORKLOAD, "queued-calls", status=status, env=env)
    return json.loads(result.stdout)["results"][0]


def test_times_include_the_gpu_work_that_the_host_never_waits_for():
    for measure in ("predict", "range:conv"):
        row = bench("--measure", measure, "--budget", "device_memory < 4MiB")
        assert row["samples"] == 3
        assert row["min_ns"] >= 10 * MS  # a kernel takes 20, by a clock that the import may rescale
        assert 0 < row["utilization"] <= 1
        assert row["peak_device_memory_bytes"] == 3 << 20


def test_launches_alone_meet_no_budget():
    assert any("GPU work is missing" in warning for warning in bench(env=REFUSED)["warnings"])
    row = bench("--budget", "p90 < 1000s", status=1, env=REFUSED)
    assert (row["status"], row["throughput"]) == ("failed", None)
    assert "run as root" in row["error"]


def test_launches_alone_pass_no_gate():
    bench("--results-dir", "before")
    bench("--results-dir", "after", env=REFUSED)
    sides = [f"{side}/profiles/cuda-workload,batch=1" for side in ("before", "after")]
    assert "lacks GPU work" in dlperf("diff", *sides).stdout
    assert "needs a new recording" in dlperf("diff", "--fail-over", 5, *sides, status=1).stderr
