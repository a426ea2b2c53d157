"""Chrome's trace event format beyond complete events, as PyTorch, TensorFlow and JAX write it."""

import json
from pathlib import Path

import pytest
from kineto import US, Trace
from support import anomalies, by_name, dlperf, play, report, sql


def event(phase, name, time, pid=1, tid=1, **more):
    return {"ph": phase, "name": name, "ts": time, "pid": pid, "tid": tid} | more


def named(what, name, pid, tid=0):
    return event("M", f"{what}_name", 0, pid, tid, args={"name": name})


def save(*events):
    Path("trace.json").write_text(json.dumps(events))
    return "trace.json"


def spans(path, columns="name, start_ns / 1000, end_ns / 1000"):
    dlperf("import", "-o", "p.dlperf", path)
    return sorted(sql("p.dlperf", f"SELECT {columns} FROM events"))


def counters(path):
    """Each counter's steps, in microseconds."""
    steps = {}
    for row in json.loads(dlperf("export", path).stdout)["traceEvents"]:
        if row["ph"] == "C":
            steps.setdefault(row["name"], []).append((row["ts"], *row["args"].values()))
    return steps


@pytest.mark.parametrize(
    ("brackets", "expected", "counted"),
    [
        ("B:b:1 E::9 B:a:0 E::10", [("a", 0, 10), ("b", 1, 9)], {}),
        ("B:a:0 E:a:5 B:a:5 E:a:7", [("a", 0, 5), ("a", 5, 7)], {}),
        ("B:a:0 B:b:1 E:stop:2 E:stop:3", [("a", 0, 3), ("b", 1, 2)], {}),
        ("B:a:0 E:stray:1 E:a:4", [("a", 0, 4)], {"unmatched-end": 1}),
        ("B:a:0 B:b:1 E:a:4", [("a", 0, 4), ("b", 1, 4)], {"unclosed-range": 1}),
        ("B:a:0 B:b:2 E:a:4 E:b:8", [("a", 0, 4), ("b", 2, 8)], {"partial-overlap": 1}),
    ],
)
def test_starts_pair_with_ends(brackets, expected, counted):
    path = save(
        *(event(*words[:2], int(words[2])) for words in (each.split(":") for each in brackets.split()))
    )
    assert (spans(path), anomalies(report(path))) == (expected, counted)


def test_async_ranges_pair_by_id_across_threads():
    path = save(
        event("b", "load", 0, id="0x1"),
        event("b", "load", 1, id="0x2"),
        event("n", "step", 2, id="0x1"),
        event("e", "load", 3, tid=2, id="0x1"),
        event("e", "load", 7, id="0x2"),
        event("S", "old", 1, id=5),
        event("F", "old", 6, pid=2, id=5),
        event("b", "local", 0, id2={"local": 1}),
        event("b", "local", 1, pid=2, id2={"local": 1}),
        event("e", "local", 2, id2={"local": 1}),
        event("e", "local", 4, pid=2, id2={"local": 1}),
        event("I", "instant", 5, s="g"),
    )
    assert spans(path) == [
        ("instant", 5, 5),
        ("load", 0, 3),
        ("load", 1, 7),
        ("local", 0, 2),
        ("local", 1, 4),
        ("old", 1, 6),
        ("step", 2, 2),
    ]
    assert anomalies(report(path)) == {}
    assert report(path)["profile"]["source"] == "chrome"


def test_each_series_of_a_counter_is_a_row():
    path = save(
        event("X", "work", 0, dur=10),
        event("C", "queue", 4, args={"ready": 1.25, "waiting": 7}),
        event("C", "queue", 2, args={"ready": 3, "waiting": 0}),
        event("C", "loss", 1, args={"value": -1}),
    )
    assert counters(path) == {
        "queue ready": [(2, 3), (4, 1.25)],
        "queue waiting": [(2, 0), (4, 7)],
        "loss": [(1, 0)],
    }
    assert anomalies(report(path)) == {"counter-range": 1}
    assert "queue ready" in play(path)
    play(path, "random=300")


def test_a_flow_links_a_launch_that_has_no_correlation_id():
    path = save(
        event("X", "layer:Conv:first", 0, dur=4),
        event("X", "cudaLaunchKernel", 1, dur=2, cat="cuda_runtime"),
        event("X", "k", 10, 0, 7, dur=5, cat="kernel"),
        event("X", "orphan", 15, 0, 7, dur=1, cat="kernel"),
        event("f", "launch", 10, 0, 7, id="a", bp="e"),
        event("s", "launch", 2, id="a"),
    )
    document = report(path)
    assert {row["name"]: row["gpu_ns"] for row in document["layers"]} == {"first": 5 * US, "orphan": US}
    assert anomalies(document) == {"no-launch": 1}


def account(document):
    keys = ("ordinal", "compute_ns", "copy_ns", "memset_ns", "kernels", "copies")
    return [tuple(device[key] for key in keys) for device in document["devices"]]


def test_tensorflow_1_work_counts_once():
    rows = [
        "/job:localhost/replica:0/task:0/device:GPU:1",
        "/gpu:1/stream:all",
        "/gpu:1/stream:12",
        "/gpu:1/memcpy",
    ]
    path = save(
        event("X", "MatMul", 1, 0, dur=50),
        *(event("X", "MatMul", 10, pid, dur=5) for pid in (1, 2)),
        *(event("X", "Send", 20, pid, dur=2) for pid in (2, 3)),
        event("X", "OnlyInAll", 30, 1, dur=1),
        *(named("process", f"{name} Compute", pid) for pid, name in enumerate(rows)),
    )
    document = report(path)
    assert account(document) == [(1, 6 * US, 2 * US, 0, 2, 1)]
    assert [row["name"] for row in document["ranges"]] == ["MatMul"]


def test_jax_streams_are_work_and_derived_rows_are_not():
    details = "regs:32 static_shared:16 dynamic_shared:48 grid:4,2,1 block:256,1,1 occ_pct:50"
    path = save(
        event("X", "predict:model", 0, 701, 5, dur=9),
        event("X", "fusion", 1, 701, 5, dur=1, args={"correlation_id": "3"}),
        event("X", "fusion", 10, 1, 14, dur=5, args={"correlation_id": "3", "kernel_details": details}),
        event("X", "MemcpyD2H", 15, 1, 15, dur=2, args={"memcpy_details": "kind_src:device size:64 dest:0"}),
        event("X", "Memset", 17, 1, 14, dur=1),
        event("X", "jit_step", 10, 1, 99, dur=30),
        named("process", "/host:CPU", 701),
        named("process", "/device:GPU:0", 1),
        named("thread", "Stream #14(Compute,Memset)", 1, 14),
        named("thread", "Stream #15(MemcpyD2H)", 1, 15),
        named("thread", "XLA Modules", 1, 99),
    )
    document = report(path)
    assert (document["profile"]["source"], account(document)) == (
        "tensorflow",
        [(0, 5 * US, 2 * US, US, 1, 1)],
    )
    assert by_name(document["layers"])["fusion"]["network"] == "model"
    found = spans(path, "kind || ' ' || name, stream, grid_y, registers, shared_bytes, bytes")
    assert {("kernel fusion", 14, 2, 32, 64, None), ("copy MemcpyD2H", 15, None, None, None, 64)} <= set(
        found
    )


def allocation(time, device_type, **totals):
    args = {"Device Type": device_type, "Device Id": 0 if device_type else -1}
    return event("i", "[memory]", time, args=args | {key.replace("_", " "): totals[key] for key in totals})


def test_memory_rows():
    trace = Trace().launch(0, "k", 5, 10)
    trace.events += [
        allocation(1, 1, Total_Allocated=512, Total_Reserved=2048),
        allocation(2, 0, Total_Allocated=8),
    ]
    assert counters(trace.save()) == {"Memory": [(1, 512)], "Reserved": [(1, 2048)], "CPU memory": [(2, 8)]}
    assert anomalies(report("trace.json")) == {}


def test_2021_memory_changes_are_growth_and_not_a_peak():
    trace = Trace().launch(0, "k", 5, 10)
    trace.events += [allocation(time, 1, Bytes=change) for time, change in [(3, 50), (1, 10), (2, -30)]]
    assert counters(trace.save()) == {"Growth": [(1, 30), (2, 0), (3, 50)]}
    assert report("trace.json")["devices"][0]["peak_memory_bytes"] is None


IMAGE, FILTERS = [2, 3, 9, 9], [4, 3, 3, 3]
FORWARD = 2 * (2 * 4 * 5 * 5) * (3 * 3 * 3)


@pytest.mark.parametrize(
    ("name", "dimensions", "settings", "flops"),
    [
        ("addmm", [[5], [2, 3], [3, 5], [], []], [], 60),
        ("bmm", [[7, 2, 3], [7, 3, 5]], [], 420),
        ("cudnn_convolution", [IMAGE, FILTERS], ["", "", "[1, 1]", "[2, 2]", "[1, 1]", "1"], FORWARD),
        ("mkldnn_convolution", [IMAGE, FILTERS], ["", "", "", "[1]", "[2]", "[1]", "1"], FORWARD),
        ("cudnn_convolution", [IMAGE, FILTERS], [], None),
        ("cudnn_convolution_transpose", [[2, 4, 5, 5], FILTERS], [], FORWARD),
        (
            "convolution_backward",
            [[2, 4, 5, 5], IMAGE, FILTERS],
            [""] * 10 + ["[True, True, False]"],
            2 * FORWARD,
        ),
        ("mm", [[2**40, 2**40], [2**40, 2]], [], None),
    ],
)
def test_flops_follow_from_shapes(name, dimensions, settings, flops):
    trace = Trace().operator(f"aten::{name}", 0, 4, **{"Input Dims": dimensions, "Concrete Inputs": settings})
    (layer,) = report(trace.launch(1, "k", 5, 6).save())["layers"]
    assert (layer["flops_per_call"], layer["flops_per_second"]) == (flops, flops and flops * 10**6)


def test_a_shape_may_be_in_quotes():
    trace = Trace().operator("aten::relu", 0, 4, **{"Input Dims": [["2", "3"]]}).launch(1, "k", 5, 6)
    assert report(trace.save())["layers"][0]["shape"] == "[2,3]"


def test_a_module_has_the_mean_flops_of_its_calls_each_counted_once():
    trace = Trace()
    for start, rows in [(0, 1000), (20, 3000)]:
        trace.module("Linear_0", start, start + 9).operator(
            "aten::linear", start + 1, start + 8, flops=rows * 2000
        )
        trace.operator("aten::mm", start + 2, start + 7, **{"Input Dims": [[rows, 100], [100, 10]]})
        trace.launch(start + 3, "gemm", start + 10, start + 12)
    (layer,) = report(trace.save())["layers"]
    assert (layer["flops_per_call"], layer["flops_per_second"]) == (4 * 10**6, 2 * 10**12)
    assert "2 TFLOP/s" in play("trace.json", "Enter", "Enter")


def test_other_peoples_chrome_and_tensorflow_traces(corpus):
    paths = sorted([*(corpus / "chrome").iterdir(), *(corpus / "tensorflow").iterdir()])
    assert paths
    for path in paths:
        assert "CPU" in play(path), path
    assert account(report(corpus / "tensorflow/tf1-timeline-gpu-small.json")) == [
        (0, 5604 * US, 1216 * US, 0, 7, 2)
    ]
