"""Why one iteration was slow, in the report and on screen."""

import gzip
import json
from pathlib import Path

import pytest
from kineto import US, Trace
from support import by_name, dlperf, play, report


def steps(stall=None, annotated=True, count=9):
    """Steps of about 200 us. The sixth has 3 ms more, in the place that `stall` names."""
    trace, now = Trace(), 0
    for number in range(1, count + 1):
        extra = dict.fromkeys(["load", "gap", "malloc", "gemm"], 0)
        extra[stall] = 3000 * (number == 6)
        start = now
        trace.range("load", now, now := now + 50 + extra["load"] + number)
        forward = now
        trace.launch(now + 1, "conv", now + 5, now + 15)
        if extra["malloc"]:
            trace.call("cudaMalloc", now + 10, now + 3010)
        now += 20 + extra["gap"] + extra["malloc"]
        trace.operator("aten::mm", now, now + 10).launch(now + 2, "gemm", now + 5, now + 55 + extra["gemm"])
        trace.range("model", forward, now + 20)
        trace.call("cudaDeviceSynchronize", now + 20, now := now + 130 + extra["gemm"])
        if annotated:
            trace.range(f"ProfilerStep#{number}", start, now)
    return trace.save()


@pytest.mark.parametrize("annotated", [True, False])
@pytest.mark.parametrize(
    ("stall", "cause", "where"),
    [
        ("load", "load", "host"),
        ("gap", "own code in model, before mm", "host"),
        ("malloc", "cudaMalloc in model", "host"),
        ("gemm", "gemm", "GPU"),
    ],
)
def test_a_stall_is_found_named_and_sized(annotated, stall, cause, where):
    rows = report(steps(stall, annotated))["slow_iteration"]
    first = next(row for row in rows if row["where"] == where)
    assert (first["iteration"], first["median_iteration"], first["cause"]) == (6, 5, cause)
    assert first["extra_ns"] == (3001 if stall == "load" else 3000) * US
    assert sum(row["extra_ns"] for row in rows if row["where"] == "host") == 3001 * US


@pytest.mark.parametrize("annotated", [True, False])
@pytest.mark.parametrize(
    ("stall", "cause"),
    [("gap", "own code in model, before mm"), ("malloc", "cudaMalloc in model"), ("gemm", "gemm")],
)
def test_the_finding_agrees_with_the_view(annotated, stall, cause):
    path = steps(stall, annotated)
    message = by_name(report(path)["findings"], "rule")["slow-iteration"]["message"]
    assert message == f"Iteration 6 takes 3.21 ms, against a median of 205 µs: {cause} adds 3.00 ms."
    assert "Iteration 6 took 3.21 ms, +3.00 ms on the median one (5)" in play(path, "x")


def ranges_in_steps(lengths):
    """`lengths` gives the names and lengths of a step's ranges, from its number."""
    trace, now = Trace(), 0
    for number in range(1, 13):
        start = now
        for name, length in lengths(number).items():
            trace.range(name, now, now := now + length)
        trace.range(f"ProfilerStep#{number}", start, now)
    return report(trace.save())


def test_a_counter_in_a_name_is_no_difference():
    document = ranges_in_steps(
        lambda n: {f"read {n} of 12": 5000 + 2000 * (n == 4), "part 1": 300, "part 2": 300 + 900 * (n == 4)}
    )
    rows = [(row["cause"], row["extra_ns"], row["median_ns"]) for row in document["slow_iteration"]]
    assert rows == [("read 4 of 12", 2000 * US, 5000 * US), ("part 2", 900 * US, 300 * US)]


def test_each_slow_iteration_has_its_own_cause():
    document = ranges_in_steps(lambda n: {"save": 500 + 9000 * (n == 9), "log": 500 + 3000 * (n == 4)})
    assert document["findings"][0]["message"] == (
        "Iteration 9 takes 10.0 ms, against a median of 1.00 ms: save adds 9.00 ms. "
        "In iteration 4, log adds 3.00 ms. 2 of 12 iterations are slow, by 12.0 ms in all."
    )


def test_a_slow_kernel_that_the_host_does_not_wait_for():
    trace, free = Trace(), 5
    for number in range(9):
        trace.range(f"ProfilerStep#{number}", 10 * number, 10 * number + 10)
        trace.launch(10 * number, "gemm", free, free := free + 1000 + 3000 * (number == 4))
    assert by_name(report(trace.save())["findings"], "rule")["slow-iteration"]["message"] == (
        "Iteration 5 takes 4.00 ms with its GPU work, against a median of 1.00 ms: gemm adds 3.00 ms."
    )


def test_even_iterations_are_explained_only_when_asked():
    path = steps()
    assert report(path)["slow_iteration"] == []
    assert [
        (row["cause"], row["extra_ns"]) for row in report(path, "--iteration", "2")["slow_iteration"]
    ] == [("load", -3 * US)]
    text = dlperf("report", "--section", "slow_iteration", path).stdout
    assert "Iteration 9 took 209 µs, against 205 µs for the median one" in text


def test_a_stall_planted_in_a_real_trace(corpus):
    with gzip.open(corpus / "kineto/ddp-nccl-train-a100.json.gz") as file:
        events = [event for event in json.load(file)["traceEvents"] if event.get("ph") == "X"]
    step = max(
        (e for e in events if e["cat"] == "user_annotation" and "Step#" in e["name"]), key=lambda e: e["ts"]
    )
    pool = next(e for e in events if e["name"] == "aten::max_pool2d_with_indices" and e["ts"] > step["ts"])
    moment = pool["ts"] + 0.5
    for event in events:
        if event["ts"] > moment:
            event["ts"] += 3000
        elif event["ts"] + event["dur"] > moment and event.get("tid") == pool["tid"]:
            event["dur"] += 3000
    Path("planted.json").write_text(json.dumps({"traceEvents": events}))
    rows = report("planted.json", "--section", "slow_iteration")["slow_iteration"]
    found = next(row for row in rows[:3] if "max_pool2d_with_indices" in row["cause"])
    assert (found["iteration"], found["where"]) == (3, "host")
    assert found["extra_ns"] == pytest.approx(3000 * US, rel=0.02)


def test_the_view_opens_on_the_slowest_and_jumps_to_the_cause():
    path = steps("malloc")
    screen = play(path, "x")
    assert "p50 205 µs  p90 3.21 ms  p99 3.21 ms" in screen
    assert "Iteration 6 took 3.21 ms, +3.00 ms on the median one (5)" in screen
    assert "▸ +3.00 ms host   cudaMalloc in model" in screen
    assert "3.00 ms" in play(path, "x Enter").splitlines()[1]
    assert "Iteration 6 took" in play(path, "x Enter Esc")


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("x h", "Iteration 5 took 205 µs, and is the median one"),
        ("x n", "Iteration 9 took"),
        ("x n N", "Iteration 6 took"),
        ("x l l f", "Iteration 6 took"),
        ("x click=11,4", "Iteration 1 took"),
        ("I I x", "Iteration 7 took"),
        ("x b", "There is no other loop"),
    ],
)
def test_keys_choose_the_iteration(keys, expected):
    assert expected in play(steps("gap"), keys)


def test_a_bar_of_several_iterations_shows_the_longest():
    assert "Iteration 6 took" in play(steps("gap", count=400), "x l h")


def test_no_loop_is_said():
    assert "No loop" in play(Trace().range("once", 0, 10).save(), "x l Enter")
