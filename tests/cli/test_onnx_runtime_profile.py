"""Hand-written files in the form of ONNX Runtime's profile."""

import json
from pathlib import Path

import pytest
from support import anomalies, by_name, error_line, report


def event(category, name, start, duration, **args):
    return {
        "cat": category,
        "pid": 7,
        "tid": 7,
        "dur": duration,
        "ts": start,
        "ph": "X",
        "name": name,
        "args": args,
    }


def run(start):
    shapes = [{"float": [1, 4]}, {"int64": []}, {"float": [4, 2]}]
    cpu = {"provider": "CPUExecutionProvider"}
    return [
        event("Node", "/fc/Gemm:0_fence_before", start + 1, 0, op_name="Gemm"),
        event(
            "Node", "/fc/Gemm:0_kernel_time", start + 2, 30, op_name="Gemm", input_type_shape=shapes, **cpu
        ),
        event("Node", "relu_kernel_time", start + 40, 10, op_name="Relu", **cpu),
        event("Session", "SequentialExecutor::Execute", start + 1, 55),
        event("Session", "model_run", start, 80),
    ]


EVENTS = [event("Session", "model_loading_uri", 1, 50), *run(100), *run(200)]


def write(events=EVENTS, change=str):
    Path("profile.json").write_text(change("[\n" + ",\n".join(map(json.dumps, events)) + "\n]\n"))
    return "profile.json"


def test_runs_are_predict_calls_and_nodes_are_layers():
    document = report(write())
    assert document["profile"]["source"] == "onnxruntime"
    assert document["profile"]["complete"]
    (network,) = document["networks"]
    assert (network["name"], network["calls"], network["median_ns"], network["efficiency"]) == (
        "model",
        2,
        80_000,
        0.5,
    )
    keys = ("name", "type", "category", "calls", "cpu_ns", "shape", "provider", "parameters")
    assert [tuple(row[key] for key in keys) for row in document["layers"]] == [
        ("/fc/Gemm:0", "Gemm", "matmul", 2, 60_000, "[1,4] [4,2]", "CPUExecutionProvider", None),
        ("relu", "Relu", "activation", 2, 20_000, None, "CPUExecutionProvider", None),
    ]


def test_a_subgraphs_nodes_are_not_counted_in_the_node_that_runs_them():
    shape = {"input_type_shape": [{"float": [2]}]}
    inner = event("Node", "body_kernel_time", 20, 30, op_name="Add", **shape)
    layers = by_name(
        report(write([inner, event("Node", "loop_kernel_time", 10, 50, op_name="Loop", **shape)]))["layers"]
    )
    assert (layers["body"]["cpu_ns"], layers["loop"]["cpu_ns"]) == (30_000, 20_000)


def test_gpu_work_is_counted():
    kernel = event("Kernel", "volta_sgemm_32x32", 110, 7, stream="3", grid_x="2", op_name="Gemm")
    document = report(write([*EVENTS, kernel, event("Kernel", "MemcpyHostToDevice", 101, 2, stream="3")]))
    (device,) = document["devices"]
    assert (device["compute_ns"], device["copy_ns"]) == (7000, 2000)
    assert anomalies(document)["onnx-gpu-unlinked"] == 2


def test_a_cut_file_keeps_its_whole_events():
    document = report(write(change=lambda text: text[:-20]))
    assert not document["profile"]["complete"]
    assert anomalies(document)["truncated"] == 1
    assert document["networks"][0]["calls"] == 1


@pytest.mark.parametrize("damage", ['"dur": -10', '"dur": "soon"', '"dur": 1e30', '"dur": }{', '"x": 1'])
def test_a_damaged_event_is_left_out(damage):
    document = report(write(change=lambda text: text.replace('"dur": 10', damage, 1)))
    assert anomalies(document)["malformed-event"] >= 1
    assert by_name(document["layers"])["relu"]["calls"] == 1


@pytest.mark.parametrize(
    "args", [None, 3, {"op_name": [], "input_type_shape": [[], {}, {"a": 1}, {"a": [[1]]}]}]
)
def test_odd_arguments_lose_no_time(args):
    document = report(write([event("Node", "n_kernel_time", 1, 5) | {"args": args}]))
    assert [(row["name"], row["cpu_ns"]) for row in document["layers"]] == [("n", 5000)]


def test_a_file_with_no_whole_event_is_an_error():
    assert "no whole event" in error_line("report", write(change=lambda text: text[: text.index("args")]))


def test_a_node_with_quotes_in_its_name_is_kept():
    document = report(write(change=lambda text: text.replace("relu_", 'my "relu"_')))
    assert by_name(document["layers"])['my "relu"']["calls"] == 2
    assert anomalies(document) == {"repaired-text": 2}


@pytest.mark.parametrize("name", ["model_loading_weights", "total_kernel_time"])
def test_another_programs_trace_with_such_a_name_keeps_its_kernels(name):
    document = report(write([event("user_annotation", name, 1, 5), event("kernel", "gemm", 10, 7)]))
    assert document["devices"][0]["compute_ns"] == 7000
