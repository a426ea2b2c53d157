"""The real ITT, in the ittapi package and in PyTorch's oneDNN, and the example that the tutorial follows."""

from pathlib import Path

import pytest
from frameworks import EXAMPLES, PROGRAMS, record_python
from support import anomalies, by_name, dlperf

EXAMPLE = EXAMPLES / "pairwise_distances.py"
WAYS = ["broadcasting", "matrix_product", "loops"]


def calls(recorded):
    return {row["name"]: row["calls"] for row in recorded.report["ranges"]}


@pytest.fixture(scope="module")
def annotated(tmp_path_factory):
    return record_python(tmp_path_factory.mktemp("annotated"), PROGRAMS / "annotated.py")


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    return record_python(tmp_path_factory.mktemp("example"), EXAMPLE, options=["--sample=499"])


def test_each_kind_of_annotation_is_a_range_unless_collection_is_paused(annotated):
    assert calls(annotated) == {
        "request": 1,
        "decode": 5,
        "résumé": 5,
        "predict:classifier": 1,
        "layer:Linear:head": 1,
        "tick": 2,
        "scene": 1,
        "video#frame": 4,
    }
    assert annotated.query("SELECT name FROM events WHERE kind = 'mark'") == [("cut",)]
    assert set(anomalies(annotated.report)) == {"collection-paused", "no-gpu-data"}


def test_tasks_name_networks_and_layers_and_frames_are_iterations(annotated):
    assert annotated.layers("classifier")["head"]["type"] == "Linear"
    assert by_name(annotated.report["loops"])["video"]["iterations"] == 4


def test_a_thread_has_the_name_that_it_gave_itself(annotated):
    assert '"loader"' in dlperf("export", "--format", "chrome", annotated.path).stdout


def test_onednn_primitives_are_layers_counted_once_however_many_threads_run_them(tmp_path):
    recorded = record_python(tmp_path, PROGRAMS / "primitives.py", env={"OMP_NUM_THREADS": "2"})
    layer = recorded.layers("filter")["convolution"]
    assert (layer["source"], layer["category"], layer["calls"]) == ("library", "convolution", 5)
    assert calls(recorded)["convolution"] == 5


def test_the_example_has_its_three_tasks_in_each_iteration(example):
    assert calls(example) == dict.fromkeys([*WAYS, "iteration"], 10) | {"loop:distances": 1}
    assert len({line.split()[-1] for line in example.stdout.splitlines()}) == 1
    assert [line.split(":")[0] for line in example.stdout.splitlines()] == WAYS


def test_the_examples_hottest_line_is_the_one_that_broadcasts(example):
    gaps = {"sampling-refused", "lost-sample", "unknown-python", "missed-python-stack"}
    for kind in gaps & set(anomalies(example.report)):
        pytest.skip(by_name(example.report["anomalies"], "kind")[kind]["message"])
    hottest = next(row for row in example.report["hot_lines"] if Path(row["file"]).name == EXAMPLE.name)
    assert "points[:, None, :] - points[None, :, :]" in EXAMPLE.read_text().splitlines()[hottest["line"] - 1]
