"""Each rule fires on a small hand-written loop, and stays quiet on a near miss. Times are microseconds."""

import random
from pathlib import Path

import pytest
from gpu_job import (
    A100,
    PAGEABLE,
    PINNED,
    STEPS,
    Job,
    causes,
    judge,
    outcome,
    stakes,
)
from kineto import US, Trace
from support import dlperf, error_line, report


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


def test_an_old_gpu_is_not_told_to_use_tensor_cores():
    job = Job(deviceProperties=[{"id": 0, "name": "Tesla P100-SXM2-16GB", "numSms": 56}])
    assert stakes(judge(job.steps(lambda j: j.work(4000, "maxwell_sgemm_128x64_nn")))) == {}


def test_numbered_ranges_add_up_under_one_name():
    (finding,) = judge(Job().steps(lambda j: j.host(2000, f"write {j.now}")))["findings"]
    assert "all of it in write *." in finding["message"]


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
