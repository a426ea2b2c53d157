"""What someone who has not read the manual must be able to see."""

import re

import pytest
from kineto import Trace
from support import SYNTHETIC, dlperf, play
from training_traces import rank_trace


def hints(path, *steps):
    return play(path, "size=200x24", *steps).splitlines()[-1]


@pytest.mark.parametrize("grouping", range(4))
def test_the_slowest_layer_is_named_and_found_though_its_type_is_not_the_largest(grouping):
    trace = Trace().range("predict:net", 0, 100)
    for index, (name, length) in enumerate([("Linear:a", 8), ("Linear:b", 7), ("Conv:stem", 10)]):
        at = 20 * index
        trace.range(f"layer:{name}", at, at + 5).launch(at + 1, "kernel", at + 5, at + 5 + length)
    assert re.search(r"Slowest layer stem  10.0 µs · 40%.*›Linear", play(trace.save(), "2"), re.S)
    assert re.search(r"■›stem +10.0 µs", play("trace.json", "2", *"b" * grouping, "f"))


@pytest.mark.parametrize(
    ("waits_in", "cause", "finding"),
    [
        ("enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__", "data loading", "loading data"),
        ("prepare", "the host's own code", "the host's own code"),
    ],
)
def test_the_dashboard_the_report_and_the_findings_give_an_idle_gpu_one_cause(waits_in, cause, finding):
    trace = Trace()
    for step in range(4):
        at = 10_000 * step
        trace.range(f"ProfilerStep#{step}", at, at + 10_000).range("predict:net", at + 1, at + 9990)
        trace.range(waits_in, at + 2, at + 8000).launch(at + 8001, "gemm", at + 8005, at + 9900)
    assert re.search(f"working window +\n +{finding}", play(trace.save(), "3"))
    screens = [play("trace.json", "2" + " o" * scope) for scope in range(4)]
    for text in [*screens, dlperf("report", "trace.json").stdout]:
        assert f"idle 81%: the GPU is waiting for {cause}" in text


def test_waits_that_take_no_time_share_one_line_after_the_gpus():
    trace = Trace().gpu("gemm", 0, 1000).gpu("gemm", 0, 1000, device=1, stream=8)
    for stream, length in [(7, 500), (20, 1), (21, 1)]:
        trace.gpu("Stream Sync", 100, 100 + length, "cuda_sync", stream=stream)
    names = [line[:14].strip() for line in play(trace.save()).splitlines()[4:10]]
    assert names[1:3] == ["Stream 7", "Waits 7"]
    assert names[4:] == ["Stream 8", "▸ Waits GPU 0"]
    assert re.search("Waits 20.*Waits 21", play("trace.json", "J Space"), re.S)


def test_a_folded_heading_keeps_whole_words():
    dlperf("import", "-o", "job.dlperf", *(rank_trace(rank).save(f"{rank}.json") for rank in range(6)))
    assert "▸ Rank 2 GPU " in play("job.dlperf")


def test_a_long_file_name_loses_its_extension_first():
    trace = Trace().launch(0, "gemm", 2, 10)
    assert play(trace.save("short.json")).splitlines()[0].endswith(" short.json ")
    name = "resnet50-train-a100"
    assert play(trace.save(f"{name}.pt.trace.json")).splitlines()[0].endswith(f" {name} ")
    assert f"{name} " in play(".").split("───")[0]


def test_hints_offer_only_keys_that_do_something():
    bare = Trace().range("layer:Conv:stem", 0, 10).save()
    for view, hint in [("1", "p predict"), ("1", "g idle gap"), ("1", "x why slow"), ("2", "g CPU/GPU")]:
        assert hint in hints(SYNTHETIC, view)
        assert hint not in hints(bare, view)
    assert "←→ table" in hints(SYNTHETIC, "4")
    assert "Space fold" not in hints(SYNTHETIC, "4")
    assert "Space fold" in hints(SYNTHETIC, "4 ←")
    assert "Enter" not in hints(SYNTHETIC, "5")
