"""Why the GPU was idle. Times are microseconds."""

from gpu_job import Job, causes, judge, outcome, stakes, with_one_slow_step
from kineto import US, Trace


def test_gaps_with_no_launch_are_not_blamed_on_the_host():
    trace = Trace()
    for start in (0, 5000, 7000):
        trace.gpu(f"work{start}", start, start + 100)
    document = judge(trace)
    assert (causes(document), stakes(document)) == ({"unknown": 6800}, {})
    assert outcome(document, "launch-bound") == "cannot-tell"


def test_every_cause_of_idle_time():
    job = Job()
    job.work(100)
    for hold in (
        lambda: job.host(300, "load_data"),
        lambda: job.host(2000, "mine"),
        lambda: job.host(90, "brief"),
        lambda: job.api(200, "cudaMalloc"),
        lambda: job.api(400, "cuModuleLoadData"),
        lambda: job.api(1500, "cudaStreamCreate"),
        lambda: job.api(50, "cudaDeviceSynchronize"),
        lambda: (
            job.add("overhead", "Activity Buffer Request", job.now, job.now + 70, pid=-1, tid=0),
            job.host(70),
        ),
    ):
        hold()
        job.work(100)
    job.launch(job.now - 50, "next", job.now + 5, job.now + 105)
    job.call("cudaStreamWaitEvent", job.now - 40, job.now - 39)
    job.launch(job.now - 30, "waiter", job.now + 705, job.now + 800)
    job.range("ProfilerStep#1", 10, job.now)
    assert causes(judge(job)) == {
        "data-loading": 300,
        "own-code": 2000,
        "allocation": 200,
        "module-loading": 400,
        "other-call": 1500,
        "sync": 50,
        "profiler": 70,
        "launching": 90,
        "queued": 5,
        "other-stream": 600,
    }


def test_only_a_kernels_first_launch_loads_a_module():
    trace = Trace().range("ProfilerStep#1", 0, 6200)
    trace.call("cudaLaunchKernel", 0, 4000).gpu("work", 4000, 4100)
    trace.call("cudaLaunchKernel", 4100, 6100).gpu("work", 6100, 6200)
    assert causes(judge(trace)) == {"module-loading": 4000, "launching": 2000}


def test_the_backward_threads_gap_is_explained_by_the_main_thread():
    trace = Trace().range("ProfilerStep#1", 0, 6000).launch(0, "forward", 1, 100).range("metrics", 100, 5000)
    (finding,) = judge(trace.launch(5000, "backward", 5001, 6000, tid=2))["findings"]
    assert (finding["rule"], finding["at_stake_ns"]) == ("host-bound", 4900 * US)
    assert "in metrics" in finding["message"]


def test_idle_causes_follow_the_iteration():
    document = judge(with_one_slow_step(lambda j: j.host(3000, "log")), "--iteration", "5")
    assert causes(document) == {"own-code": 3000}
