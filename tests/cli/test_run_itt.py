"""ITT frames and pauses, beside the stand-in driver and CUPTI. tests/frameworks has the real ITT."""

import pytest
from recording import DOUBLES, calls, layer_times, message, needs_collector, query, record
from support import anomalies, by_name

pytestmark = needs_collector

WORKLOAD = DOUBLES / "itt-workload"


@pytest.mark.parametrize(
    ("scenario", "options", "count"),
    [
        ("frames", [], 10),
        ("frames", ["--iterations", "4"], 4),
        ("frames-after-a-pause", [], 10),
        ("frames-after-a-pause", ["--profiler-api"], 10),
        ("frames-after-a-pause", ["--iterations", "4"], 4),
    ],
)
def test_frames_are_the_iterations_of_a_loop_named_after_their_domain(scenario, options, count):
    document = record(WORKLOAD, scenario, options=options)
    loop = by_name(document["loops"])["train"]
    assert (loop["iterations"], loop["source"]) == (count, "annotation")
    assert calls(document) == {"train#frame": count, "layer:Linear:fc": count}
    assert "fc" in layer_times(document)
    assert not {"unmatched-end", "unclosed-range"} & set(anomalies(document))


def test_overlapped_tasks_are_paired_by_their_ids():
    document = record(WORKLOAD, "overlapping")
    assert calls(document) == {"request": 2000}
    assert set(anomalies(document)) - {"partial-overlap"} == {"no-gpu-data"}


def test_what_begins_in_a_pause_is_left_out_with_its_gpu_work_and_its_children():
    document = record(WORKLOAD, "pausing")
    assert calls(document) == {"before": 1, "loop:serve": 1, "iteration": 1, "later child": 1}
    assert calls(document, "kernels") == {"kept": 1, "resumed": 1}
    assert calls(document, "api_calls")["cudaLaunchKernel"] == 2
    assert anomalies(document) == {"collection-paused": 2}
    assert query("SELECT kind FROM events WHERE name = 'Collection paused'") == [("overhead",)]


def test_the_profiler_api_waits_for_the_first_resume():
    document = record(WORKLOAD, "pausing", options=["--profiler-api"])
    assert "before" not in calls(document)
    assert calls(document)["iteration"] == 1


def test_samples_in_a_pause_are_left_out():
    document = record(WORKLOAD, "burning", options=["--sample=499"])
    for kind in {"sampling-refused", "lost-sample"} & set(anomalies(document)):
        pytest.skip(message(document, kind))
    functions = set(by_name(document["hotspots"], "function"))
    assert "after_resuming" in functions
    assert "while_paused" not in functions


def test_ranges_in_a_pause_take_no_room():
    document = record(WORKLOAD, "long-pause", options=["--max-size", "1M"])
    assert calls(document) == {"resumed": 1}
    assert document["profile"]["complete"]
