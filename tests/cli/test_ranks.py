"""Merging the ranks of a job, their clocks, and launchers. Times are microseconds."""

import shutil
import socket
import subprocess
from pathlib import Path

import pytest
from kineto import US
from recording import CUDA_WORKLOAD, STAND_IN_CUPTI, needs_collector, record
from samples import Samples
from support import PROGRAM, SYNTHETIC, anomalies, dlperf, error_line, report, sql
from training_traces import EPOCH, rank_trace, training_steps

MPIRUN = ["mpirun", "--allow-run-as-root", "--host", "localhost:2", "--oversubscribe", "--bind-to", "none"]
MPIRUN += ["--mca", "plm", "isolated", "--mca", "oob_tcp_if_include", "lo", "-n", "2"]

needs_mpirun = pytest.mark.skipif(not shutil.which("mpirun"), reason="Open MPI is not installed")


def merge(*traces):
    paths = [trace.save(f"input{i}.json") for i, trace in enumerate(traces)]
    return dlperf("import", "-o", "job.dlperf", *paths).stderr, report("job.dlperf")


def clocks(document):
    return [(row["clock"], row["clock_shift_ns"], row["clock_error_ns"]) for row in document["ranks"]]


def test_ranks_that_both_use_gpu_0_are_two_devices_with_their_own_accounts():
    said, document = merge(rank_trace(1, host="a"), rank_trace(0, host="a"))
    assert "2 ranks; clocks: the same, on one machine" in said
    assert sorted((row["ordinal"], row["ranks"]) for row in document["devices"]) == [(0, [0]), (0, [1])]
    assert anomalies(document) == {}
    figures = ("rank", "host", "iterations", "iteration_ns", "compute_ns", "communication_ns")
    assert [tuple(row[key] for key in figures) for row in document["ranks"]] == [
        (0, "a", 8, 500 * US, 800 * US, 8 * 290 * US),
        (1, "a", 8, 501 * US, 1600 * US, (8 * 190 + 4) * US),
    ]
    for row in document["ranks"]:
        assert row["window_ns"] == row["compute_ns"] + row["communication_ns"] + row["idle_ns"]
    assert "Rank 0 spends 796 µs more in collectives than rank 1" in dlperf("report", "job.dlperf").stdout


def test_the_table_of_ranks_follows_the_focus():
    merge(rank_trace(0), rank_trace(1))
    narrowed = report("job.dlperf", "--iteration", 3)["ranks"]
    assert [(row["iterations"], row["compute_ns"]) for row in narrowed] == [(1, 100 * US), (1, 200 * US)]
    assert report("job.dlperf", "--rank", 1)["ranks"] == report("job.dlperf")["ranks"][1:]


@pytest.mark.parametrize("ahead", [-2_000, 37_000_000, -EPOCH + 90_000_000])
@pytest.mark.parametrize("collective", ["ncclAllReduce", "gloo:all_reduce"])
def test_a_wrong_clock_is_moved_by_the_ends_of_collectives(ahead, collective):
    late_start = rank_trace(1, ahead, 2, "b", collective)
    said, document = merge(rank_trace(0, host="a", collective=collective), late_start)
    assert clocks(document) == [("reference", 0, 0), ("matched", -(ahead + 1) * US, US)]
    assert "within 1.00 µs by the ends of collectives, after shifts of up to" in said
    [(gap,)] = sql("job.dlperf", "SELECT max(start_ns) - min(start_ns) FROM events WHERE name LIKE '%#4'")
    assert gap == US


def test_a_difference_within_the_noise_is_stated_and_left_alone():
    _, document = merge(rank_trace(0), rank_trace(1))
    assert clocks(document) == [("reference", 0, 0), ("matched", 0, 2 * US)]


def test_one_machines_clock_is_never_moved():
    _, document = merge(rank_trace(0, host="a"), rank_trace(1, 60_000_000, host="a"))
    assert clocks(document) == [("reference", 0, 0)] * 2
    assert anomalies(document) == {"ranks-apart": 1}


def test_clocks_with_nothing_to_compare_are_called_unchecked():
    said, document = merge(rank_trace(0, host="a"), rank_trace(1, 50, host="b", collective="other"))
    assert "unchecked" in said
    assert clocks(document)[1] == ("unchecked", 0, None)
    assert anomalies(document) == {"clocks-unchecked": 1}


@pytest.mark.parametrize("first_step", [5, 8, 100])
def test_ranks_that_recorded_different_steps_are_not_moved_onto_each_other(first_step):
    _, document = merge(rank_trace(0, host="a"), rank_trace(1, first_step=first_step, host="b"))
    assert clocks(document)[1] == ("unchecked", 0, None)
    assert ("ranks-apart" in anomalies(document)) == (first_step >= 8)


@pytest.mark.parametrize("ahead", [2_300, 37_000_000])
def test_step_numbers_match_steps_that_are_all_alike(ahead):
    _, document = merge(rank_trace(0, host="a", unevenness=1), rank_trace(1, ahead, host="b", unevenness=1))
    assert clocks(document)[1] == ("matched", -(ahead + 1) * US, US)


def test_a_rank_with_only_cpu_samples_is_a_rank():
    samples = Samples().sample("launch:1", [5]).sample("solve:1", [10, 11], tid=2, pid=2)
    samples.sample("solve:1", [12, 13, 14], tid=3, pid=3).rank(0, pid=2).rank(1, pid=3).rank(1, pid=3)
    path = samples.profile()
    document = report(path)
    assert ([row["rank"] for row in document["ranks"]], document["profile"]["processes"]) == ([0, 1], 2)
    assert [report(path, "--rank", rank)["sampling"][0]["samples"] for rank in (0, 1)] == [2, 3]
    assert_survives_import(path)
    other = Samples().sample("solve:1", [10], tid=4, pid=4).rank(2, pid=4).save("other")
    dlperf("import", "-o", "job.dlperf", path, other)
    assert [clock for clock, _, _ in clocks(report("job.dlperf"))] == ["reference", "reference", "unchecked"]


def test_a_rank_given_twice_is_reported():
    assert anomalies(merge(rank_trace(0), rank_trace(0))[1]) == {"repeated-rank": 1}


def test_merged_profiles_equal_merged_traces_in_any_number_of_steps():
    traces = [rank_trace(rank, 9000 * rank).save(f"{rank}.json") for rank in range(3)]
    dlperf("import", "-o", "direct.dlperf", *traces)
    dlperf("import", "-o", "first.dlperf", *traces[:2])
    dlperf("import", "-o", "last.dlperf", traces[2])
    dlperf("import", "-o", "stepwise.dlperf", "first.dlperf", "last.dlperf")
    direct, stepwise = report("direct.dlperf"), report("stepwise.dlperf")
    assert [row["rank"] for row in direct["ranks"]] == [0, 1, 2]
    for section in ("profile", "anomalies", "devices", "loops", "kernels", "layers"):
        assert stepwise[section] == direct[section]


def unordered(document):
    return {key: sorted(map(str, v)) if isinstance(v, list) else v for key, v in document.items()}


def assert_survives_import(path):
    dlperf("import", "-o", "again.dlperf", path)
    assert unordered(report("again.dlperf")) == unordered(report(path))
    events = "SELECT * FROM events ORDER BY start_ns, end_ns, name, pid, thread, stream"
    assert sql("again.dlperf", events) == sql(path, events)


def test_importing_a_profile_changes_nothing():
    unlaunched = training_steps(3).gpu("stray", 9000, 9001, correlation=999)
    Path("layers.json").write_text(
        '[{"count": 2}, {"name": "Conv_0 + Relu_1", "timeMs": 3, "averageMs": 1.5}]'
    )
    for source in (SYNTHETIC, "layers.json", unlaunched.save()):
        dlperf("import", "-o", "once.dlperf", source)
        assert_survives_import("once.dlperf")
    assert anomalies(report("again.dlperf")) == {"no-launch": 1}


def test_a_damaged_profile_among_the_inputs_is_an_error_and_saves_nothing():
    merge(rank_trace(0))
    sql("job.dlperf", "UPDATE label SET recorded = 999999")
    assert "job.dlperf: the profile is damaged" in error_line("import", "-o", "out", "job.dlperf", SYNTHETIC)
    assert not Path("out").exists()


def test_real_ranks(corpus):
    said = dlperf(
        "import", "-o", "job.dlperf", *(corpus / f"kineto/dlrm-rank{r}.json" for r in (0, 1))
    ).stderr
    document = report("job.dlperf")
    assert "2 ranks; clocks: within 3.00 µs" in said
    assert clocks(document) == [("reference", 0, 0), ("matched", 0, 3 * US)]
    assert [(row["ranks"], row["kernels"]) for row in document["devices"]] == [([0], 245), ([1], 310)]


@needs_collector
def test_run_fills_in_the_host_and_the_rank():
    dlperf("run", "-o", "job.%h.%r.100%%.dlperf", "true", env={"SLURM_PROCID": "12"})
    assert [path.name for path in Path().iterdir()] == [f"job.{socket.gethostname()}.12.100%.dlperf"]
    for name in ("job.%p.dlperf", "job%"):
        assert "h for the host" in error_line("run", "-o", name, "true", status=2)
    for name, warned in (("job.dlperf", True), ("job.3.dlperf", False), ("job.%r.dlperf", False)):
        said = dlperf("run", "-o", name, "true", env={"SLURM_PROCID": "3"}).stderr
        assert ("put %r in it" in said) == warned


@needs_collector
def test_importing_a_recording_changes_nothing():
    record(CUDA_WORKLOAD, "every-kind")
    assert_survives_import("run.dlperf")


def assert_both_ranks(document, devices):
    assert [(row["rank"], row["kernels"]) for row in document["ranks"]] == [(0, 3), (1, 3)]
    assert sorted((row["ordinal"], row["ranks"]) for row in document["devices"]) == devices
    assert (document["profile"]["complete"], document["profile"]["exit_status"]) == (True, 0)


@needs_collector
@needs_mpirun
def test_run_around_mpirun_with_a_gpu_0_for_each_rank():
    script = 'CUDA_VISIBLE_DEVICES=$((2 * OMPI_COMM_WORLD_RANK)) exec "$0" three-kernels'
    assert_both_ranks(record(*MPIRUN, "sh", "-c", script, CUDA_WORKLOAD), [(0, [0]), (0, [1])])


@needs_collector
@needs_mpirun
def test_mpirun_around_run_with_one_shared_gpu(monkeypatch):
    monkeypatch.setenv("DLPERF_CUPTI", str(STAND_IN_CUPTI))
    command = [*MPIRUN, PROGRAM, "run", "-o", "job.%h.%r.dlperf", CUDA_WORKLOAD, "three-kernels"]
    subprocess.run(command, stdin=subprocess.DEVNULL, timeout=600, check=True)
    dlperf("import", "-o", "job.dlperf", *sorted(Path().glob("job.*.?.dlperf")))
    assert_both_ranks(report("job.dlperf"), [(0, [0, 1])])
