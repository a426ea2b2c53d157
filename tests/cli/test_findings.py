"""Each rule fires on a small hand-written loop, and stays quiet on a near miss. Times are microseconds."""

import random
from pathlib import Path

import pytest
from kineto import US, Trace
from support import by_name, dlperf, error_line, report

A100 = {"deviceProperties": [{"id": 0, "name": "NVIDIA A100", "numSms": 100}]}
FULL = {"grid": [400, 1, 1], "block": [256, 1, 1]}
PINNED = "Memcpy HtoD (Pinned -> Device)"
PAGEABLE = "Memcpy HtoD (Pageable -> Device)"
STEP = 10_000
STEPS = 4


class Job(Trace):
    """A host that is just in time for each operation, so that the GPU idles only where a test says."""

    def __init__(self, **properties):
        super().__init__(**(A100 | properties))
        self.now = 10

    def work(self, length, name="work", call="cudaLaunchKernel", **args):
        self.call(call, self.now, self.now).gpu(name, self.now, self.now + length, **(FULL | args))
        self.now += length

    def copy(self, length, name=PINNED):
        self.work(length, name, "cudaMemcpyAsync", category="gpu_memcpy", bytes=length * 10_000)

    def host(self, length, name=None):
        if name:
            self.range(name, self.now, self.now + length)
        self.now += length

    def api(self, length, name):
        self.call(name, self.now, self.now + length)
        self.now += length

    def steps(self, body, count=STEPS):
        """Each step is the body, and then one kernel up to STEP."""
        for number in range(count):
            start = self.now
            body(self)
            self.work(STEP - (self.now - start))
            self.range(f"ProfilerStep#{number}", start, self.now)
        return self


def judge(trace, *options):
    return report(trace.save(), *options)


def stakes(document):
    return {row["rule"]: row["at_stake_ns"] / US for row in document["findings"]}


def outcome(document, rule):
    return by_name(document["checks"], "rule")[rule]["outcome"]


def causes(document):
    return {row["cause"]: row["idle_ns"] / US for row in document["idle_causes"]}


def gaps(count, length):
    def body(job):
        for _ in range(count):
            job.work(100)
            job.host(length)

    return body


def sync(blocked, restart):
    def body(job):
        job.operator("aten::item", job.now + 1000 - blocked, job.now + 1000)
        job.call("cudaStreamSynchronize", job.now + 1000 - blocked, job.now + 1000)
        job.work(1000)
        job.host(restart)

    return body


def chains(*names):
    def body(job):
        for _ in range(20):
            job.work(100, "conv2d_fprop")
            for name in names:
                job.work(30, name)

    return body


def overlapped(name, length, **args):
    def body(job):
        job.call("cudaLaunchKernel", job.now, job.now).gpu(name, job.now, job.now + length, stream=9, **args)

    return body


# The rule, a step that fires it, the time at stake in a step, words of its message, and a near miss.
CASES = [
    ("transfer-bound", lambda j: j.copy(3000), 3000, "10 GB/s", lambda j: j.copy(2900)),
    ("launch-bound", gaps(20, 80), 1600, "80 short gaps", gaps(20, 70)),
    (
        "input-stall",
        lambda j: j.host(2000, "enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__"),
        2000,
        "enumerate(DataLoader)",
        lambda j: j.range("enumerate(DataLoader)#next", j.now + 10, j.now + 9000),  # while the GPU works
    ),
    ("host-bound", lambda j: j.host(1200, "augment"), 1200, "in augment", gaps(2, 700)),
    (
        "exposed-communication",
        lambda j: j.work(900, "ncclDevKernel_AllReduce"),
        900,
        "ncclDevKernel_AllReduce",
        overlapped("ncclDevKernel_AllReduce", 5000),
    ),
    (
        "copies-in-loop",
        lambda j: j.copy(600),
        600,
        "4 copies",
        overlapped(PINNED, 5000, category="gpu_memcpy"),
    ),
    ("pageable-copy", lambda j: j.copy(600, PAGEABLE), 600, "Pageable", lambda j: j.copy(600)),
    ("blocking-sync", sync(900, 600), 600, "cudaStreamSynchronize under aten::item", sync(100, 600)),
    (
        "allocation-in-loop",
        lambda j: j.api(600, "cudaMalloc"),
        600,
        "cudaMalloc",
        lambda j: j.api(400, "cudaMalloc"),
    ),
    ("fusion-candidate", chains("AddTensor", "relu"), 1200, "conv2d_fprop, AddTensor, relu", chains("relu")),
    (
        "low-parallelism",
        lambda j: j.work(2000, "narrow", grid=[5, 2, 1]),
        1800,
        "narrow, with 10 blocks",
        lambda j: j.work(2000, "narrow", grid=[51, 1, 1]),
    ),
    (
        "layout-conversion",
        lambda j: j.work(700, "void cudnn::nchwToNhwcKernel<float>(float*)"),
        700,
        "nchwToNhwcKernel",
        lambda j: j.work(700, "CatArrayBatchedCopy"),
    ),
    (
        "no-tensor-cores",
        lambda j: j.work(4000, "ampere_sgemm_128x64_nn"),
        3000,
        "ampere_sgemm_128x64_nn",
        lambda j: j.work(4000, "ampere_fp16_s16816gemm_fp16_128x64_nn"),
    ),
]


@pytest.mark.parametrize(
    ("rule", "fires", "stake", "words", "near_miss"), CASES, ids=[case[0] for case in CASES]
)
def test_rule(rule, fires, stake, words, near_miss):
    document = judge(Job().steps(fires))
    assert stakes(document) == {rule: stake * STEPS}
    (finding,) = document["findings"]
    assert words in finding["message"]
    assert finding["advice"]
    assert 0 <= finding["start_ns"] < finding["end_ns"] <= document["profile"]["duration_ns"]
    assert outcome(judge(Job().steps(near_miss)), rule) == "nothing-found"


def test_a_healthy_loop_has_no_findings():
    path = Job().steps(lambda job: job.work(5000)).save()
    assert [row["outcome"] for row in report(path)["checks"]] == ["nothing-found"] * 16
    assert "Nothing found by the 16 rules" in dlperf("report", path).stdout


def test_no_gpu_data_is_not_a_clean_bill():
    path = Trace().range("main", 0, 100).save()
    assert {row["outcome"] for row in report(path)["checks"]} == {"cannot-tell"}
    text = dlperf("report", path).stdout
    assert "Cannot tell" in text
    assert "Nothing found" not in text


def test_what_the_trace_lacks_cannot_be_told():
    job = Job(deviceProperties=[])
    job.steps(lambda j: (j.work(300, "ncclKernel"), j.copy(600, "Memcpy HtoD"), j.work(3000, "sgemm")))
    unknown = {row["rule"] for row in judge(job)["checks"] if row["outcome"] == "cannot-tell"}
    assert unknown == {"low-parallelism", "no-tensor-cores", "straggler-rank", "pageable-copy"}
    assert outcome(judge(Job().steps(lambda j: j.host(3000))), "input-stall") == "cannot-tell"


def test_gaps_with_no_launch_are_not_blamed_on_the_host():
    trace = Trace()
    for start in (0, 5000, 7000):
        trace.gpu(f"work{start}", start, start + 100)
    document = judge(trace)
    assert (causes(document), stakes(document)) == ({"unknown": 6800}, {})
    assert outcome(document, "launch-bound") == "cannot-tell"


def test_an_old_gpu_is_not_told_to_use_tensor_cores():
    job = Job(deviceProperties=[{"id": 0, "name": "Tesla P100-SXM2-16GB", "numSms": 56}])
    assert stakes(judge(job.steps(lambda j: j.work(4000, "maxwell_sgemm_128x64_nn")))) == {}


@pytest.mark.parametrize(("length", "found"), [(100_000, {"slow-setup": 100_000}), (99_000, {})])
def test_slow_setup(length, found):
    job = Job()
    job.range("main", 0, length + STEP * STEPS + 100).operator("read_weights", 20, length - 1000)
    job.host(length, "setup")
    document = judge(job.steps(lambda j: j.work(5000)))
    assert stakes(document) == found
    assert all(
        "read_weights takes 100 ms, as long as 10 iterations" in row["message"]
        for row in document["findings"]
    )


def test_warm_up_is_set_up_and_not_the_loop():
    job = Job()
    job.host(500_000, "compile")
    job.work(100)
    job.range("ProfilerStep#warm", 10, job.now)
    assert stakes(judge(job.steps(lambda j: j.work(5000)))) == {"slow-setup": 500_000}


def test_the_first_of_two_calls_is_set_up():
    job = Job()
    for allocating in (900_000, 0):
        start = job.now
        job.api(allocating, "cudaMalloc")
        job.work(5000)
        job.range("predict:net", start, job.now)
    assert stakes(judge(job)) == {"slow-setup": 900_000}


def test_numbered_ranges_add_up_under_one_name():
    (finding,) = judge(Job().steps(lambda j: j.host(2000, f"write {j.now}")))["findings"]
    assert "all of it in write *." in finding["message"]


def test_a_burst_of_copies_stays_with_transfer_bound():
    document = judge(with_one_slow_step(lambda j: j.copy(50_000)))
    assert stakes(document) == {"transfer-bound": 50_000}
    assert outcome(document, "slow-iteration") == "counted-elsewhere"


def with_one_slow_step(extra):
    job = Job().steps(lambda j: j.work(5000))
    start = job.now
    job.work(5000)
    extra(job)
    job.work(5000)
    job.range("ProfilerStep#slow", start, job.now)
    return job.steps(lambda j: j.work(5000))


@pytest.mark.parametrize(
    ("extra", "name"), [(lambda j: j.host(3000, "log"), "log"), (lambda j: j.work(3000, "tune"), "tune")]
)
def test_a_slow_iteration_is_named_and_sized(extra, name):
    document = judge(with_one_slow_step(extra))
    assert stakes(document) == {"slow-iteration": 3000}
    message = document["findings"][0]["message"]
    assert message == f"Iteration 5 takes 13.0 ms, against a median of 10.0 ms: {name} adds 3.00 ms."


def test_a_stall_takes_only_its_own_time_from_other_rules():
    job = Job()
    for number in range(5):
        start = job.now
        job.work(1000, "ncclKernel")
        job.host(3000 if number == 2 else 0, "log")
        job.work(9000)
        job.range(f"ProfilerStep#{number}", start, job.now)
    assert stakes(judge(job)) == {"exposed-communication": 5000, "slow-iteration": 3000}


def test_a_little_slower_is_not_slow():
    assert stakes(judge(with_one_slow_step(lambda j: j.host(900, "log")))) == {}


def test_a_stall_that_the_queue_hides_costs_nothing():
    job, host = Job(), 0
    for number in range(8):
        length = 5000 if number == 5 else 1000
        job.range(f"ProfilerStep#{number}", host, host + length)
        job.launch(host, "work", 1 + number * STEP, 1 + (number + 1) * STEP, **FULL)
        host += length
    assert stakes(judge(job)) == {}


def test_a_loader_that_stalls_once_is_an_input_stall():
    document = judge(with_one_slow_step(lambda j: j.host(20_000, "load_batch")))
    assert stakes(document) == {"input-stall": 20_000}
    assert outcome(document, "slow-iteration") == "counted-elsewhere"


def test_input_stall_without_a_gpu():
    trace = Trace()
    for number in range(3):
        trace.range(f"ProfilerStep#{number}", number * 1000, number * 1000 + 1000)
        trace.range("enumerate(DataLoader)#next", number * 1000, number * 1000 + 400)
    assert stakes(judge(trace)) == {"input-stall": 1200}


def ranks(*delays):
    """Each rank computes for its step's delay more, and all leave the collective together."""
    paths = []
    for rank, own in enumerate(delays):
        job, steps = (
            Job(distributedInfo={"rank": rank}),
            iter(zip(own, zip(*delays, strict=True), strict=True)),
        )

        def body(j, steps=steps):
            mine, everyone = next(steps)
            j.work(1000 + mine)
            j.work(100 + max(everyone) - mine, "ncclKernel_AllReduce")

        paths.append(job.steps(body).save(f"rank{rank}.json"))
    dlperf("import", "-o", "ranks.dlperf", *paths)
    return report("ranks.dlperf")


def test_a_straggler_is_named():
    document = ranks([0] * 4, [3000] * 4, [0] * 4)
    assert stakes(document) == {"straggler-rank": 12_000}
    assert document["findings"][0]["message"].startswith("Rank 1 (GPU 0) comes last to 4 collectives")
    assert "12.0 ms more in kernels" in document["findings"][0]["message"]


def test_ranks_that_take_turns_have_no_straggler():
    assert stakes(ranks([3000, 0] * 2, [0, 3000] * 2)) == {"exposed-communication": 6400}


def test_copies_are_counted_once():
    document = judge(Job().steps(lambda j: j.copy(6000, PAGEABLE)))
    assert stakes(document) == {"transfer-bound": 24_000}
    assert "Pin the host's memory" in document["findings"][0]["advice"]
    assert outcome(document, "pageable-copy") == outcome(document, "copies-in-loop") == "counted-elsewhere"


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


def check_sums(document):
    for device in document["devices"]:
        busy = round(device["utilization"] * device["window_ns"])
        idle = sum(row["idle_ns"] for row in document["idle_causes"] if row["device"] == device["id"])
        assert idle <= device["window_ns"] - busy
    in_window = [row["at_stake_ns"] for row in document["findings"] if row["rule"] != "slow-setup"]
    assert sum(in_window) <= max(device["window_ns"] for device in document["devices"])
    ranked = [row["at_stake_ns"] for row in document["findings"]]
    assert ranked == sorted(ranked, reverse=True)


@pytest.mark.parametrize("seed", range(6))
def test_causes_add_up_and_no_time_is_counted_twice(seed):
    chance = random.Random(seed)
    kernels = ["relu", "AddTensor", "ncclKernel", "volta_sgemm", "nchwToNhwc", "work"]
    calls = ["cudaMalloc", "cudaStreamSynchronize", "cudaStreamWaitEvent", "cuModuleLoad", "cudaEventQuery"]
    trace = Trace(**A100).range("ProfilerStep#0", 0, 200_000)
    busy = set()
    for _ in range(400):
        at, thread, length = chance.randrange(190_000), chance.choice([1, 2]), chance.choice([0, 9, 40, 900])
        start = at + chance.choice([0, 3, 50, 2000])
        trace.call(chance.choice(calls), at + 2, at + 2 + chance.choice([1, 30, 1200]), tid=thread)
        trace.range(chance.choice(["load_data", "mine"]), at, at + chance.choice([5, 300]), tid=thread)
        trace.call("cudaLaunchKernel", at, at + 1, tid=thread)
        if chance.random() < 0.2:
            trace.gpu(
                chance.choice([PINNED, PAGEABLE]), start, start + length, category="gpu_memcpy", stream=9
            )
        else:
            trace.gpu(
                chance.choice(kernels), start, start + length, stream=chance.choice([7, 8]), grid=[9, 1, 1]
            )
        busy |= set(range(start, start + length))
    Path("eager.yaml").write_text(
        "findings: {least_percent: 1, launch_bound_percent: 1, host_bound_percent: 1}"
    )
    document = judge(trace, "--rules", "eager.yaml")
    window = document["devices"][0]["window_ns"] // US
    assert sum(causes(document).values()) == window - len({time for time in busy if time < window})
    assert len(document["findings"]) >= 5
    check_sums(document)


def test_idle_causes_follow_the_iteration():
    document = judge(with_one_slow_step(lambda j: j.host(3000, "log")), "--iteration", "5")
    assert causes(document) == {"own-code": 3000}


def test_thresholds_and_patterns_are_the_users():
    job = Job().steps(lambda j: j.host(300, "read_shard"))
    Path("mine.yaml").write_text("data_loading: read_*\nfindings:\n  least_percent: 3\n")
    assert stakes(judge(job)) == {}
    assert stakes(judge(job, "--rules", "mine.yaml")) == {"input-stall": 1200}
    Path("mine.yaml").write_text("findings:\n  least_percent: 2.5\n")
    assert "least_percent must be a whole number" in error_line(
        "report", "--rules", "mine.yaml", "trace.json"
    )


def test_findings_for_people():
    path = Job().steps(lambda j: (j.host(1200, "<b>\x1b[2J"), j.api(600, "cudaMalloc"))).save()
    plain = dlperf("report", "--section", "findings", path, env={"LC_ALL": "C"}).stdout
    assert plain.index(
        "1. The GPU waits for the host's own code (host-bound): up to 4.80 ms, 12%"
    ) < plain.index("2.")
    assert "Fix: Allocate buffers once" in plain
    assert "\x1b" not in plain
    assert "in \\<b\\>" in dlperf("report", "--format", "md", path).stdout


def test_messages_do_not_keep_the_locale_of_the_import():
    path = Job().steps(gaps(20, 80)).save()
    assert " us on average" in " ".join(dlperf("report", path, env={"LC_ALL": "C"}).stdout.split())
    assert " µs on average" in report(path)["findings"][0]["message"]


@pytest.mark.parametrize("side", [2**19, 2**32 - 1])
def test_an_absurd_grid_is_not_a_small_one(side):
    document = judge(Job().steps(lambda job: job.work(2000, "wide", grid=[side] * 3)))
    assert "low-parallelism" not in stakes(document)


BOUND = {"transfer-bound", "launch-bound", "input-stall", "host-bound"}


@pytest.mark.parametrize(
    ("name", "first", "absent"),
    [
        ("kineto/resnet50-train-v100-2021.json.gz", "input-stall", set()),
        ("nsys/torch-2gpu-h100.sqlite", "transfer-bound", {"slow-iteration", "host-bound"}),
        ("kineto/alexnet-infer-a100.json.gz", "slow-setup", set()),
        ("kineto/vit-infer-h100.json.gz", "launch-bound", set()),
        ("kineto/dlrm-rank1.json", "exposed-communication", set()),
        ("kineto/resnet50-train-workers4-v100-2021.json.gz", "no-tensor-cores", {"input-stall"}),
        ("kineto/ddp-ns-resolution-v100.json.gz", "no-tensor-cores", BOUND),
    ],
)
def test_real_traces(corpus, name, first, absent):
    document = report(corpus / name)
    assert document["findings"][0]["rule"] == first
    assert not absent & stakes(document).keys()
    check_sums(document)
