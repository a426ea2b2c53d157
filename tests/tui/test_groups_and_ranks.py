"""The dashboard's groupings and phases, and the screens of a job with several ranks."""

import re

from kineto import Trace
from support import dlperf, play
from training_traces import rank_trace, training_steps


def listed(screen):
    """The names and times in the list beside the treemap."""
    return re.findall(r"■[› ](\S.*?) +([\d.]+ [nµm]?s) +[<\d.]+%\s*$", screen, re.MULTILINE)


def test_a_call_shows_its_iterations_phases_and_an_iteration_each_layers_backward_time():
    path = training_steps(2).save()
    call = play(path, "size=120x40 2")
    assert re.search(r"Its iteration.*forward 30%.*backward 60%.*optimizer 8%", call)
    assert ("Linear", "10.0 µs") in listed(call)
    assert ("Linear", "20.0 µs") in listed(play(path, "size=120x40 2 o")), "all calls are forward only"
    assert re.search(
        r"Linear_0 +Linear +1 +30.0 µs +50.0 µs +75.0% +20.0 µs", play(path, "size=120x40 2 o o")
    )


def test_grouping_by_module_kernel_and_phase():
    path = training_steps(2).save()

    def grouped(keys):
        return listed(play(path, "size=120x40 2 o o", keys))

    assert grouped("b b") == [("Net_0", "36.0 µs"), ("(no module)", "4.00 µs")]
    assert grouped("b b Enter") == [
        ("Linear_0", "30.0 µs"),
        ("ReLU_0", "6.00 µs"),
        ("Net_0 (own time)", "0 ns"),
    ]
    assert grouped("b b Enter Enter") == [("mm (backward)", "20.0 µs"), ("gemm", "10.0 µs")]
    assert grouped("b b b")[:2] == [("mm", "20.0 µs"), ("gemm", "10.0 µs")]
    assert grouped("b b b Enter") == [("Linear_0 (backward)", "20.0 µs")]
    assert [name for name, _ in grouped("b b b b")] == ["backward", "forward", "optimizer", "other"]
    assert grouped("b b b b Enter") == [("Linear", "20.0 µs"), ("ReLU", "4.00 µs")]


def test_flat_layers_are_grouped_by_their_paths_and_empty_groupings_are_skipped():
    trace = Trace().range("predict:net", 0, 100)
    trace.range("layer:Conv:encoder.0", 0, 10).range("layer:Conv:encoder.1", 10, 30).range(
        "layer:FC:head", 30, 35
    )
    path = trace.save()
    assert listed(play(path, "2 b b")) == [("encoder", "30.0 µs"), ("head", "5.00 µs")]
    assert play(path, "2 b b b") == play(path, "2")


def test_modules_nested_deeper_than_the_tree_can_all_be_reached():
    trace = Trace()
    for depth in range(40):
        trace.module(f"Block_{depth}", depth, 200 - depth)
    path = trace.launch(100, "innermost", 300, 310).save()
    assert "innermost" in play(path, "2 b b", " ".join(["Enter"] * 15))


def test_the_timeline_and_the_table_go_rank_by_rank():
    traces = [rank_trace(rank, host=f"node{rank}").save(f"{rank}.json") for rank in (1, 0)]
    dlperf("import", "-o", "job.dlperf", *traces)
    timeline = play("job.dlperf", "size=120x40")
    assert re.findall(r"^▾ (Rank \d \w+)", timeline, re.MULTILINE) == [
        "Rank 0 main",
        "Rank 0 GPU",
        "Rank 1 main",
        "Rank 1 GPU",
    ]
    assert "R Ranks" in timeline
    table = play("job.dlperf", "size=120x40 R")
    assert re.search(r"1 +node1 +501 µs .* 1.60 ms +1.52 ms .*within 2.00 µs", table)
    assert "Rank 0 spends 796 µs more in collectives than rank 1" in table
    assert "501 µs" in play("job.dlperf", "R End Enter")


def test_a_profile_without_ranks_says_how_to_get_them():
    assert "No process here has a rank" in play(training_steps().save(), "R Enter")
