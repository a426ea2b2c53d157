"""CPU samples from hand-made recordings, so every figure is exact."""

import json
import random
import shutil
from pathlib import Path

import pytest
from kineto import US, Trace
from samples import CPU_USE, RESIDENT, Samples, folded, training_samples
from support import SYNTHETIC, anomalies, by_name, dlperf, error_line, report, sql


def counts(document):
    return {row["function"]: (row["self_samples"], row["total_samples"]) for row in document["hotspots"]}


def sample_count(path, *options):
    return report(path, *options)["sampling"][0]["samples"]


def test_self_and_total_count_a_sample_once_under_recursion():
    document = report(training_samples().profile())
    assert list(counts(document).items()) == [
        ("libblas.so+0x1200", (8, 8)),
        ("load", (6, 10)),
        ("parse", (4, 4)),
        ("libblas.so+0x80", (2, 2)),
        ("main", (0, 18)),
        ("forward", (0, 8)),
    ]
    load = by_name(document["hotspots"], "function")["load"]
    assert (load["file"], load["hottest_line"], load["language"]) == ("/nowhere/app.py", 2, "python")
    assert anomalies(document)["missing-library"] == 1
    assert document["profile"]["duration_ns"] == 200 * US + 1


def test_a_python_line_owns_the_native_code_that_it_calls():
    lines = report(training_samples().profile())["hot_lines"]
    assert [(row["line"], row["self_samples"], row["total_samples"]) for row in lines] == [
        (7, 8, 8), (2, 6, 6), (6, 4, 4), (9, 0, 10), (10, 0, 8), (3, 0, 4), (5, 0, 4),
    ]  # fmt: skip


def test_folded_stacks_cannot_be_broken_by_a_name():
    path = Samples().sample("a;b\x1b[2J\n:1 c:2", [1, 2]).sample("a;b\x1b[2J\n:3", [3]).profile()
    assert folded(path) == {"a:b[2J  (app.py)": 1, "a:b[2J  (app.py);c (app.py)": 2}
    assert "run --sample" in error_line("export", "--format", "folded", SYNTHETIC)


def test_losses_and_an_early_stop_are_reported():
    document = report(training_samples(lost=37, stop_errno=-1).profile())
    assert anomalies(document)["lost-sample"] == document["sampling"][0]["lost_records"] == 37
    assert "--max-size" in by_name(document["anomalies"], "kind")["sampling-stopped"]["message"]
    assert not document["profile"]["complete"]


def test_hardware_counters_are_ratios_or_not_available():
    path = training_samples(hardware=(1000, 1840, 200, 50, 400, 2)).profile()
    row = report(path)["sampling"][0]
    assert (row["instructions_per_cycle"], row["cache_miss_ratio"], row["branch_miss_ratio"]) == (
        1.84,
        0.25,
        0.005,
    )
    assert (
        "1.84 instructions per cycle, 25.0% cache misses, 0.5% branch misses" in dlperf("report", path).stdout
    )
    path = training_samples().profile()
    assert report(path)["sampling"][0]["instructions_per_cycle"] is None
    assert "hardware counters: not available" in dlperf("report", path).stdout


@pytest.fixture
def with_gpu():
    """The GPU works from 112 to 116 and from 200 to 215. Thread 2 has no ranges, and process 5 no GPU."""
    trace = Trace().range("loop:steps", 5, 300).range("iteration", 15, 150).range("iteration", 150, 300)
    trace.range("predict:net", 100, 130).range("layer:Linear:fc", 114, 125)
    trace.launch(101, "gemm", 112, 116).launch(190, "gemm", 200, 215)
    return training_samples().sample("worker:1", (113, 119), tid=5, pid=5).profile(trace.save())


def test_idle_time_keeps_to_the_working_window(with_gpu):
    idle = counts(report(with_gpu, "--gpu-idle"))
    assert {name: own for name, (own, _) in idle.items() if own} == {
        "load": 1, "parse": 4, "libblas.so+0x1200": 4, "libblas.so+0x80": 1, "worker": 1,
    }  # fmt: skip


def test_a_scope_takes_its_thread_and_the_workers_of_its_process(with_gpu):
    assert sample_count(with_gpu) == 22
    assert sample_count(with_gpu, "--layer", "fc") == 4 + 1
    assert sample_count(with_gpu, "--layer", "fc", "--gpu-idle") == 2 + 1
    assert sample_count(with_gpu, "--predict", "net") == 8 + 1
    assert sample_count(with_gpu, "--iteration", 2) == 1
    assert "no layer is named 'conv'" in error_line("report", "--layer", "conv", with_gpu)


def test_narrowing_that_cannot_work_is_refused():
    assert "no GPU data" in error_line("report", "--gpu-idle", training_samples().profile())
    assert "run --sample" in error_line("report", "--gpu-idle", SYNTHETIC)


def test_narrowing_finds_samples_in_any_block():
    trace = Trace().range("layer:Linear:fc", 700, 1801)
    assert (
        sample_count(Samples().sample("f:1", range(1, 3000)).profile(trace.save()), "--layer", "fc") == 1101
    )


def test_a_delay_leaves_out_earlier_samples_and_ticks():
    samples = (
        training_samples().concurrency(1, 40, at=50).concurrency(1, 30, at=150).concurrency(2, 7, at=150)
    )
    document = report(samples.profile(delay=100))
    assert document["sampling"][0]["samples"] == 10
    assert document["concurrency"] == [
        {"threads": 1, "total_ns": 30 * US},
        {"threads": 2, "total_ns": 7 * US},
    ]
    assert "empty-window" not in anomalies(document)


def test_merging_profiles_keeps_their_samples():
    first = training_samples(lost=2).concurrency(1, 30, at=150).profile(name="first.dlperf")
    other = Samples(lost=3, period_ns=500_000).sample("main:9 load:2", [5, 6], tid=7, pid=7)
    second = other.counter(CPU_USE, {5: 50}, tid=7).concurrency(1, 5, at=6).profile(name="second.dlperf")
    shutil.rmtree("spool")
    dlperf("import", "-o", "both.dlperf", first, second)
    expected = folded(first)
    expected["main (app.py);load (app.py)"] += 2
    assert folded("both.dlperf") == expected
    document = report("both.dlperf")
    assert document["sampling"][0]["lost_records"] == 5
    assert document["concurrency"] == [{"threads": 1, "total_ns": 35 * US}]
    assert "mixed-sample-rates" in anomalies(document)


def test_thread_counters_are_exported_with_names():
    path = (
        training_samples()
        .counter(CPU_USE, {10: 80})
        .counter(RESIDENT, {10: 4096})
        .profile(Trace().range("step", 10, 20).save())
    )
    events = json.loads(dlperf("export", "--format", "chrome", path).stdout)["traceEvents"]
    values = {event["name"]: [*event["args"].values()] for event in events if event["ph"] == "C"}
    assert values == {"CPU use (%), thread 1": [80], "Resident, pid 1": [4096]}


def test_a_cut_or_scribbled_sample_file_opens():
    folder = training_samples().counter(CPU_USE, {10: 80}).concurrency(1, 30, at=150).save()
    file = folder / "samples.info"
    whole = file.read_bytes()
    file.write_bytes(whole[:-60])
    dlperf("import", "-o", "cut.dlperf", folder)
    assert sample_count("cut.dlperf") == 19
    chance = random.Random(8)
    for _ in range(25):
        damaged = bytearray(whole)
        for _ in range(4):
            damaged[chance.choice([*range(8, 104), *range(744, len(whole))])] = chance.randrange(256)
        file.write_bytes(damaged)
        dlperf("import", "-o", "damaged.dlperf", folder)
        assert sum(own for own, _ in counts(report("damaged.dlperf")).values()) <= 22


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE stack_frame SET caller = id",
        "UPDATE stack_frame SET function = 99",
        "UPDATE stack_frame SET samples = 1e15",
        "UPDATE sample_block SET samples = x'00ff7f'",
        "UPDATE counter SET thread = 9",
    ],
)
def test_damaged_samples_in_a_profile_are_an_error(damage):
    path = training_samples().counter(CPU_USE, {10: 80}).profile()
    sql(path, damage)
    assert "damaged" in error_line("import", "-o", "copy.dlperf", path)
    assert not Path("copy.dlperf").exists()
