"""CUDA graphs, under the stand-in driver and CUPTI."""

import pytest
from recording import DOUBLES, PROFILE, calls, needs_collector, query, record
from support import anomalies, report

pytestmark = needs_collector

WORKLOAD = DOUBLES / "graph-workload"
MICROSECONDS_A_REPLAY = {"conv": 30, "block": 2, "cublasSgemm_v2": 4, "cublasSgemm_v2 #2": 5, "loose": 1}


def gpu_layers(document):
    return {row["name"]: (row["calls"], row["gpu_ns"]) for row in document["layers"] if row["gpu_ns"]}


def replayed(times, microseconds=MICROSECONDS_A_REPLAY):
    return {name: (times, times * 1000 * each) for name, each in microseconds.items()}


def test_replayed_kernels_keep_the_layers_of_their_capture():
    document = record(WORKLOAD, "in-predict-calls")
    assert gpu_layers(document) == replayed(5)
    assert calls(document, "kernels") == {"work": 25, "loose": 5}
    assert calls(document, "api_calls")["cudaGraphLaunch"] == 5
    assert query("SELECT DISTINCT network FROM kernels") == [("net",)]
    assert anomalies(document) == {}
    assert gpu_layers(report(PROFILE, "--iteration", "2")) == replayed(1)


def test_a_reused_node_id_means_the_node_of_its_time():
    assert gpu_layers(record(WORKLOAD, "reused-ids")) == replayed(5) | replayed(5, {"other": 7})


def test_a_better_layer_around_the_launch_takes_what_capture_did_not_name():
    layers = gpu_layers(record(WORKLOAD, "inside-layer"))
    assert layers == replayed(5, {"conv": 30, "block": 2}) | {"around": (1, 50_000)}


@pytest.mark.parametrize("iterations", [1, 3])
def test_a_graph_captured_before_the_window_keeps_its_layers(iterations):
    document = record(WORKLOAD, "in-predict-calls", options=["--iterations", iterations])
    assert gpu_layers(document) == replayed(iterations)
