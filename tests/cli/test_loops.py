"""Loops found without annotations."""

import gzip
import json
import random
from pathlib import Path

import pytest
from kineto import US, Trace
from support import by_name, dlperf, play, report, sql

BLOCK = ["norm", "gemm", "attention", "gemm", "gelu", "add"]
STEP = ["embed", "conv", "bias", "relu", "pool", "gemm", "softmax", "argmax"]


class Program(Trace):
    """Makes a launch every 10 us."""

    now = 0

    def run(self, names, tid=1):
        for name in names:
            if name == "upload":
                self.call("cudaMemcpyAsync", self.now, self.now + 1, tid=tid)
                self.gpu("Memcpy HtoD (Pinned -> Device)", self.now + 2, self.now + 5, "gpu_memcpy")
            elif name == "wait":
                self.call("cudaDeviceSynchronize", self.now, self.now + 5, tid=tid)
            else:
                self.launch(self.now, name, self.now + 2, self.now + 8, tid=tid)
            self.now += 10
        return self


def loops(trace):
    path = trace if isinstance(trace, Path) else trace.save()
    keys = ("name", "depth", "iterations", "warmup", "median_ns")
    return [tuple(row[key] for key in keys) for row in report(path)["loops"]]


def test_steps_are_found_after_setup_and_are_not_counted_as_events():
    program = Program().run(["upload"] * 30 + ["init"] + STEP * 5)
    document = report(program.save())
    assert loops(program) == [("inferred loop", 0, 5, 0, 80 * US)]
    assert document["loops"][0]["source"] == "inferred"
    assert document["loops"][0]["gpu_median_ns"] == 48 * US
    assert document["devices"][0]["window_ns"] == 398 * US
    assert document["ranges"] == []
    assert document["profile"]["events"] == len(program.events)
    assert [row["calls"] for row in report("trace.json", "--iteration", "2")["kernels"]] == [1] * 8


def test_a_first_step_that_autotunes_is_warm_up():
    tuning = [*STEP[:1], *(f"trial{n % 40}" for n in range(80)), *["conv"] * 9, *STEP[1:]]
    assert loops(Program().run(tuning + STEP * 6)) == [("inferred loop", 0, 7, 1, 80 * US)]


def test_an_odd_step_is_one_iteration():
    checkpoint = [f"save{n}" for n in range(60)]
    assert loops(Program().run(STEP * 4 + checkpoint + STEP * 5)) == [("inferred loop", 0, 9, 0, 80 * US)]


def test_cut_ends_are_left_out_and_steps_start_at_their_input():
    step = ["upload", *STEP]
    path = Program().run(step[4:] + step * 5 + step[:2]).save()
    assert loops(path) == [("inferred loop", 0, 5, 0, 90 * US)]
    assert report(path)["devices"][0]["window_ns"] == 448 * US


def test_logging_now_and_then_makes_no_outer_loop():
    step = ["upload", *STEP]
    assert loops(Program().run((step * 10 + ["mean"]) * 5)) == [("inferred loop", 0, 50, 0, 90 * US)]


def test_training_and_evaluation_are_two_loops():
    program = Program().run(["upload", *STEP, "grad", "sgd"] * 9 + ["upload", "x", "y", "z"] * 6)
    assert loops(program) == [("inferred loop", 0, 9, 0, 110 * US), ("inferred loop B", 0, 6, 0, 40 * US)]


def test_a_step_in_which_every_kernel_comes_several_times():
    assert [loop[2] for loop in loops(Program().run(list("abaabbbabbaaab") * 8))] == [8]


def test_kernels_that_change_with_the_input_size():
    dice = random.Random(1)
    program = Program()
    for _ in range(30):
        program.run([*(f"k{n}" for n in range(12)), f"gemm{dice.randrange(9)}", *STEP])
    assert loops(program) == [("inferred loop", 0, 30, 0, 210 * US)]


def test_a_backward_thread_joins_the_steps():
    program = Program()
    for _ in range(4):
        program.run(STEP).run([f"grad{n}" for n in range(20)], tid=2)
    document = report(program.save())
    assert loops(program) == [("inferred loop", 0, 4, 0, 280 * US)]
    assert document["loops"][0]["gpu_median_ns"] == 28 * 6 * US


def test_blocks_are_nested_in_steps_and_events_stay_with_the_step():
    program = Program().run(["embed", *BLOCK * 12, "head", "wait"] * 3)
    assert loops(program) == [("inferred loop", 0, 3, 0, 750 * US), ("inferred block", 1, 36, 0, 60 * US)]
    dlperf("import", "-o", "a.dlperf", "trace.json")
    rows = sql("a.dlperf", "SELECT loop, iteration, count(*) FROM kernels GROUP BY 1, 2")
    assert rows == [("inferred loop", number, 74) for number in (1, 2, 3)]
    assert sql("a.dlperf", "SELECT count(*) FROM events") == [(len(program.events),)]
    dashboard = play("a.dlperf", "/ type=block Enter Enter")
    assert "inferred block · iteration" in dashboard
    assert "12.0 µs" in dashboard


@pytest.mark.parametrize("backward_thread", [1, 2])
def test_the_blocks_of_one_step_are_not_the_main_loop(backward_thread):
    program = Program().run(["gather", *BLOCK] * 16 + ["head", "loss"])
    program.run(["gather", *(f"d{name}" for name in BLOCK), "scatter"] * 14, tid=backward_thread)
    assert all("block" in loop[0] for loop in loops(program))
    assert "no loop" in dlperf("report", "--iteration", "1", "trace.json", status=1).stderr


def test_ranges_alone_make_a_loop_named_after_them():
    trace = Trace()
    for number in range(6):
        at = 100 * number
        trace.range(f"batch {number}", at, at + 90)
        for index, name in enumerate(["fc1", "relu1", "fc2", "relu2"]):
            trace.range(name, at + 20 * index + 1, at + 20 * index + 15)
    assert loops(trace) == [("inferred batch", 0, 6, 0, 100 * US)]
    assert "inferred batch · iteration 6 of 6" in play("trace.json", "2")


@pytest.mark.parametrize("kinds", [2, 3, 8, 60])
def test_shuffled_kernels_give_no_loop(kinds):
    names = [f"k{n}" for n in range(kinds)] * (1200 // kinds)
    random.Random(kinds).shuffle(names)
    assert loops(Program().run(names)) == []


def test_one_thing_repeated_is_no_loop():
    trace = Trace()
    for number in range(50):
        trace.range("tick", 10 * number, 10 * number + 5)
    assert loops(trace) == []
    assert loops(Program().run(["saxpy"] * 50)) == []
    assert loops(Program().run(["saxpy", "wait"] * 50)) == [("inferred loop", 0, 50, 0, 20 * US)]


@pytest.mark.parametrize(("numbers", "name"), [(range(8), "inferred block"), ([0] * 8, "inferred loop")])
def test_what_names_another_layer_each_time_is_not_a_step(numbers, name):
    program = Program()
    for number in numbers:
        program.range(f"fetch (model.layers.{number}.mlp)", program.now, program.now + 8)
        program.run(["upload", *BLOCK])
    assert [(loop[0], loop[2]) for loop in loops(program)] == [(name, 8)]


@pytest.mark.parametrize(("head", "name"), [(["norm"], "inferred block"), ([], "inferred loop")])
def test_a_head_may_be_made_of_the_blocks_own_kernels(head, name):
    assert [loop[0] for loop in loops(Program().run(["embed", *BLOCK * 12, *head, "wait"]))] == [name]


@pytest.mark.parametrize(("later", "found"), [(9000, []), (4000, ["inferred loop"])])
def test_building_a_model_is_not_the_main_loop(later, found):
    trace = Trace()
    for index, name in enumerate(["create", "fill", "assign"] * 20):
        trace.range(name, 10 * index, 10 * index + 8)
    trace.range("train", 1000, 1000 + later)
    assert [loop[0] for loop in loops(trace)] == found


def test_the_first_of_two_steps_can_be_warm_up():
    step = ["upload", *(f"k{n}" for n in range(20))]
    program = Program().run(step[:9])
    program.now += 5000
    assert loops(program.run(step[9:] + step)) == [("inferred loop", 0, 2, 1, 201 * US)]


def test_a_block_has_one_name_on_all_ranks():
    layer = [f"k{n}" for n in range(8)]
    for rank, cut in enumerate((0, 3)):
        program = Program(distributedInfo={"rank": rank}).run([*(layer * 12)[cut:], "head"])
        program.save(f"rank{rank}.json")
    dlperf("import", "-o", "ranks.dlperf", "rank0.json", "rank1.json")
    assert [loop[0] for loop in loops(Path("ranks.dlperf"))] == ["inferred block"]


def cuda_only(corpus, name):
    kept = {
        "runtime",
        "cuda_runtime",
        "cuda_driver",
        "kernel",
        "memcpy",
        "memset",
        "gpu_memcpy",
        "gpu_memset",
    }
    with gzip.open(corpus / f"kineto/{name}.json.gz") as file:
        return [event for event in json.load(file)["traceEvents"] if event.get("cat", "").lower() in kept]


def save(events):
    Path("stripped.json").write_text(json.dumps({"traceEvents": events}))
    return Path("stripped.json")


@pytest.mark.parametrize(
    ("name", "steps", "median_us"),
    [("resnet50-train-v100-2021", 6, 176468), ("ddp-nccl-train-a100", 3, 222442)],
)
def test_real_steps_are_recovered_from_cuda_events_alone(corpus, name, steps, median_us):
    _, depth, iterations, warmup, median_ns = loops(save(cuda_only(corpus, name)))[0]
    assert (depth, iterations, warmup) == (0, steps, 0)
    assert median_ns == pytest.approx(median_us * US, rel=0.02)


def test_a_real_trace_with_its_kernels_shuffled_has_no_loop(corpus):
    events = cuda_only(corpus, "ddp-nccl-train-a100")
    kernels = [event for event in events if event["cat"] == "kernel"]
    names = [kernel["name"] for kernel in kernels]
    random.Random(1).shuffle(names)
    for kernel, name in zip(kernels, names, strict=True):
        kernel["name"] = name
    assert loops(save(events)) == []


def test_the_encoder_blocks_of_vit_are_found(corpus):
    found = by_name(report(corpus / "kineto/vit-infer-h100.json.gz")["loops"])["inferred ViTLayer"]
    assert (found["depth"], found["iterations"]) == (1, 12)
    assert [loop[:3] for loop in loops(save(cuda_only(corpus, "vit-infer-h100")))] == [
        ("inferred block", 0, 12)
    ]


@pytest.mark.parametrize(
    ("name", "blocks"),
    [
        ("torch-2gpu-before", ["inferred block"]),
        ("torch-2gpu-after", ["inferred block"]),
        ("torch-2gpu-h100", []),
    ],
)
def test_real_traces_of_part_of_a_sharded_step_have_no_main_loop(corpus, name, blocks):
    path = corpus / f"nsys/{name}.sqlite"
    assert [loop[0] for loop in loops(path)] == blocks
    assert "no loop" in dlperf("report", "--iteration", "1", path, status=1).stderr
