import pytest
from frameworks import EXAMPLES, PROGRAMS, record_and_compare
from support import anomalies, by_name, report


@pytest.fixture(scope="module")
def sessions(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sessions")
    return record_and_compare(folder, PROGRAMS / "sessions.py", env={"DLPERF_ONNX_NODE_CALLS": "10"})


def node_calls(recorded, network):
    return {name: row["calls"] for name, row in recorded.layers(network).items()}


def test_runs_are_predict_calls_and_nodes_are_their_layers(tmp_path):
    recorded = record_and_compare(tmp_path, EXAMPLES / "onnx_inference.py")
    assert [(row["name"], row["calls"]) for row in recorded.report["networks"]] == [("classifier", 10)]
    assert {(row["network"], row["calls"]) for row in recorded.report["layers"]} == {("classifier", 10)}
    head = recorded.layers("classifier")["head"]
    facts = [head[key] for key in ("type", "category", "source", "provider")]
    assert facts == ["MatMul", "matmul", "engine", "CPUExecutionProvider"]
    assert head["shape"].startswith("[8,32]")
    assert set(anomalies(recorded.report)) == {"no-gpu-data"}


def test_each_session_is_named_after_its_model(sessions):
    calls = {row["name"]: row["calls"] for row in sessions.report["networks"]}
    assert calls == {"worker": 1, "killed": 1, "encoder": 3, "dropped": 1, "refused": 1, "long": 8, "own": 7}


@pytest.mark.parametrize(("network", "runs"), [("encoder", 3), ("dropped", 1), ("worker", 1), ("own", 7)])
def test_nodes_are_kept_however_a_session_is_run_and_ended(sessions, network, runs):
    assert node_calls(sessions, network) == {"square": runs, "flip": runs}


def test_nodes_that_are_missing_are_explained(sessions):
    assert node_calls(sessions, "long") == {"square": 5, "flip": 5}
    assert "first 5 runs" in by_name(sessions.report["anomalies"], "kind")["onnx-node-limit"]["message"]
    assert node_calls(sessions, "killed") == {}
    assert anomalies(sessions.report)["onnx-nodes-lost"] == 1


def test_the_programs_own_profile_can_be_imported(sessions):
    document = report(sessions.path.parent / "own.json")
    assert document["profile"]["source"] == "onnxruntime"
    assert [(row["name"], row["calls"]) for row in document["networks"]] == [("model", 7)]
    assert {(row["name"], row["type"], row["calls"]) for row in document["layers"]} == {
        ("square", "MatMul", 7),
        ("flip", "Neg", 7),
    }
