"""Findings about what does not repeat: set-up, and a slow iteration. Times are microseconds."""

import pytest
from gpu_job import FULL, STEP, STEPS, Job, judge, outcome, stakes, with_one_slow_step


@pytest.mark.parametrize(("length", "found"), [(100_000, {"slow-setup": 100_000}), (99_000, {})])
def test_slow_setup(length, found):
    job = Job()
    job.range("main", 0, length + STEP * STEPS + 100).operator("read_weights", 20, length - 1000)
    job.host(length, "setup")
    document = judge(job.steps(lambda j: j.work(5000)))
    assert stakes(document) == found
    assert all(
        "read_weights takes 100 ms, as long as 10 iterations" in row["message"]
        for row in document["findings"]
    )


def test_warm_up_is_set_up_and_not_the_loop():
    job = Job()
    job.host(500_000, "compile")
    job.work(100)
    job.range("ProfilerStep#warm", 10, job.now)
    assert stakes(judge(job.steps(lambda j: j.work(5000)))) == {"slow-setup": 500_000}


def test_the_first_of_two_calls_is_set_up():
    job = Job()
    for allocating in (900_000, 0):
        start = job.now
        job.api(allocating, "cudaMalloc")
        job.work(5000)
        job.range("predict:net", start, job.now)
    assert stakes(judge(job)) == {"slow-setup": 900_000}


def test_a_burst_of_copies_stays_with_transfer_bound():
    document = judge(with_one_slow_step(lambda j: j.copy(50_000)))
    assert stakes(document) == {"transfer-bound": 50_000}
    assert outcome(document, "slow-iteration") == "counted-elsewhere"


@pytest.mark.parametrize(
    ("extra", "name"), [(lambda j: j.host(3000, "log"), "log"), (lambda j: j.work(3000, "tune"), "tune")]
)
def test_a_slow_iteration_is_named_and_sized(extra, name):
    document = judge(with_one_slow_step(extra))
    assert stakes(document) == {"slow-iteration": 3000}
    message = document["findings"][0]["message"]
    assert message == f"Iteration 5 takes 13.0 ms, against a median of 10.0 ms: {name} adds 3.00 ms."


def test_a_stall_takes_only_its_own_time_from_other_rules():
    job = Job()
    for number in range(5):
        start = job.now
        job.work(1000, "ncclKernel")
        job.host(3000 if number == 2 else 0, "log")
        job.work(9000)
        job.range(f"ProfilerStep#{number}", start, job.now)
    assert stakes(judge(job)) == {"exposed-communication": 5000, "slow-iteration": 3000}


def test_a_little_slower_is_not_slow():
    assert stakes(judge(with_one_slow_step(lambda j: j.host(900, "log")))) == {}


def test_a_stall_that_the_queue_hides_costs_nothing():
    job, host = Job(), 0
    for number in range(8):
        length = 5000 if number == 5 else 1000
        job.range(f"ProfilerStep#{number}", host, host + length)
        job.launch(host, "work", 1 + number * STEP, 1 + (number + 1) * STEP, **FULL)
        host += length
    assert stakes(judge(job)) == {}


def test_a_loader_that_stalls_once_is_an_input_stall():
    document = judge(with_one_slow_step(lambda j: j.host(20_000, "load_batch")))
    assert stakes(document) == {"input-stall": 20_000}
    assert outcome(document, "slow-iteration") == "counted-elsewhere"
