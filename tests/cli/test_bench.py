"""bench on real processes. Nothing asserts their speed; tests/unit/test_bench.c checks the figures."""

import csv
import json
import os
import re
import select
import signal
import subprocess
from pathlib import Path

import pytest
from recording import needs_collector
from support import BUILD, PROGRAM, ROOT, by_name, dlperf, error_line

VAE = BUILD / "examples/vae-cpu"
FUSION = BUILD / "examples/fusion-cpu"
EXAMPLES = ROOT / "examples/bench"
QUICK = {"measure": "process", "iterations": 2, "warmup": 0}


def plan(**keys):
    Path("plan.yaml").write_text(json.dumps(keys, default=str))
    return "plan.yaml"


def bench(*arguments, status=0):
    return json.loads(dlperf("bench", "--format", "json", *arguments, status=status).stdout)


def logging(*words):
    """A command that adds its arguments to the file "log", with | between them."""
    return ["sh", "-c", 'IFS="|"; printf "%s\\n" "$*" >> log', "sh", *words]


def logged():
    return Path("log").read_text().splitlines()


@pytest.fixture
def beside_a_build():
    Path("build").symlink_to(BUILD)


@needs_collector
@pytest.mark.usefixtures("beside_a_build")
def test_the_vae_plan_and_its_results_folder():
    document = bench(EXAMPLES / "vae.yaml", "--iterations", 4, "--results-dir", "kept/here")
    results = document["results"]
    assert [(row["batch_size"], row["samples"], row["status"]) for row in results] == [
        (size, 2, "ok") for size in (1, 8, 25)
    ]
    kept = Path("kept/here")
    assert json.loads((kept / "results.json").read_text()) == document
    assert "plain-c batch=25" in (kept / "results.txt").read_text()
    with open(kept / "timings/plain-c.csv") as file:
        timings = list(csv.DictReader(file))
    assert [row["iteration"] for row in timings] == ["3", "4"]
    for row in results:
        times = [int(timing[f"batch_{row['batch_size']}_ns"]) for timing in timings]
        assert (row["min_ns"], row["max_ns"], row["p90_ns"]) == (min(times), max(times), max(times))
        assert row["throughput"] == pytest.approx(row["batch_size"] * 1e9 / (sum(times) / 2))
        assert row["peak_host_memory_bytes"] > 0
        assert row["utilization"] is None
    assert "per iteration" in dlperf("diff", *(kept / f"profiles/plain-c,batch={n}" for n in (1, 8))).stdout
    assert "already holds" in error_line("bench", EXAMPLES / "vae.yaml", "--results-dir", kept)
    assert not list(Path(os.environ["TMPDIR"]).iterdir())


def test_the_vae_decodes_the_batch_it_is_asked_for():
    env = {"DLPERF_BATCH_SIZE": "8", "DLPERF_ITERATIONS": "1", "DLPERF_INNER_ITERATIONS": "2"}
    assert subprocess.check_output([VAE], env=os.environ | env).startswith(b"16 images")


@needs_collector
@pytest.mark.usefixtures("beside_a_build")
def test_the_fusion_plan():
    text = dlperf("bench", "--iterations", 3, "--repeats", 1, EXAMPLES / "fusion.yaml").stdout
    assert re.search(r"unfused .*/s .* 1\.00x +baseline", text)
    assert re.search(r" fused .*/s +█", text)
    assert "noise is unknown" in text
    fused, unfused = (
        float(subprocess.check_output([FUSION, way, "1"]).split()[1]) for way in ("fused", "unfused")
    )
    assert fused == pytest.approx(unfused, rel=1e-4)


@needs_collector
@pytest.mark.usefixtures("beside_a_build")
def test_the_phase_plan():
    options = ["--repeats", 1, "--iterations", 1, "--warmup", 0, "--results-dir", "kept"]
    document = bench(*options, EXAMPLES / "phases.yaml")
    assert len(document["phases"]) == 6 * 3
    assert all(row["calls"] == 1 and row["total_ns"] is not None for row in document["phases"])
    assert {(row["parameter"], row["pairs"]) for row in document["phase_contrasts"]} == {
        ("variant", 3),
        ("channels", 2),
    }
    assert re.search("load_weights +load_input +set_memory", Path("kept/results.txt").read_text())


@needs_collector
def test_a_wrong_number_of_calls_is_said():
    def making(calls, **keys):
        return {"name": f"makes {calls}", "command": ["env", f"DLPERF_ITERATIONS={calls}", VAE]} | keys

    configurations = [
        making(2),
        making(3),
        making(4),
        making(5),
        making(6, measure="predict:other"),
        making(7, measure="range:missing"),
        {"name": "silent", "command": ["true"]},
    ]
    results = bench(plan(configurations=configurations, iterations=4, inner_iterations=2), status=1)[
        "results"
    ]
    assert [row["samples"] for row in results] == [0, 1, 2, 3, 0, 0, 0]
    assert "4 calls of the 8 asked for" in results[0]["error"]
    assert "it made 6 calls, fewer than the 8 asked for" in results[1]["warnings"]
    assert not any("asked for" in warning for warning in results[2]["warnings"])
    assert "it made 10 calls, more than the 8 asked for" in results[3]["warnings"]
    assert "only decoder_predict" in results[4]["error"]
    assert "no range named 'missing'" in results[5]["error"]
    assert "no predict calls" in results[6]["error"]


def test_values_arrive_as_single_arguments_and_variables():
    awkward = "a b;$(touch made) {model}"
    command = logging("{model}", "--batch={batch_size}", "{{model}}", '{"k": 1}', "${model}")
    document = bench(plan(command=command, matrix={"model": [awkward]}, batch_sizes=[4], **QUICK))
    assert logged() == [f'{awkward}|--batch=4|{{model}}|{{"k": 1}}|${{model}}'] * 2
    assert document["results"][0]["parameters"] == {"model": awkward}
    assert not Path("made").exists()


@needs_collector
def test_the_environment_of_a_recorded_process():
    script = (
        "echo $DLPERF_BATCH_SIZE $DLPERF_ITERATIONS $DLPERF_INNER_ITERATIONS $A $B $CUDNN_NVTX_LEVEL > log"
    )
    own = {"name": "own", "env": {"B": "{config}"}}
    keys = {"env": {"A": 1, "B": 2}, "reads_batch_size": True, "batch_sizes": 8, "inner_iterations": 3}
    bench(plan(command=["sh", "-c", script], configurations=[own], **keys), status=1)
    assert logged() == ["8 100 3 1 own 0"]


def test_processes_are_interleaved_and_not_recorded():
    command = ["sh", "-c", "echo {config}$NVTX_INJECTION64_PATH >> log"]
    document = bench(plan(command=command, configurations=[{"name": "a"}, {"name": "b"}], repeats=2, **QUICK))
    assert "".join(logged()) == "abbaabba"
    assert [(row["samples"], row["processes"]) for row in document["results"]] == [(4, 4), (4, 4)]


@pytest.mark.parametrize(
    ("budget", "status"),
    [("p90 < 100000s", 0), ("p90 < 1ns", 3), ("throughput > 1e12", 3), ("device_memory < 1GiB", 3)],
)
def test_budgets(budget, status):
    path = plan(command=["true"], **QUICK)
    assert bench(path, "--budget", budget, status=status)["budgets"][0]["met"] == (status == 0)
    result = dlperf("bench", "--quiet", path, "--budget", budget, status=status)
    assert result.stdout + result.stderr == ""


def test_a_shared_speedup_budget_leaves_out_the_baseline():
    path = plan(command=["true"], configurations=[{"name": "new"}, {"name": "old"}], baseline="old", **QUICK)
    budgets = bench(path, "--budget", "speedup > 0")["budgets"]
    assert [(row["config"], row["met"]) for row in budgets] == [("new", True)]


@pytest.mark.parametrize("measure", ["process", pytest.param("range:conv_bias_relu", marks=needs_collector)])
def test_failures_are_reported_and_the_others_go_on(measure):
    configurations = [
        {"name": "fails", "command": ["sh", "-c", "printf 'out of \\033[2Jmemory\\n' >&2; exit 7"]},
        {"name": "missing", "command": ["./no-such-program"]},
        {"name": "works", "command": [FUSION, "fused", 1]},
    ]
    path = plan(configurations=configurations, budgets=["mean < 1ns"], **QUICK | {"measure": measure})
    results = by_name(bench(path, "--results-dir", "kept", status=1)["results"], "config")
    assert [row["status"] for row in results.values()] == ["failed", "failed", "ok"]
    assert results["fails"]["stderr"] == "out of \x1b[2Jmemory\n"
    assert results["works"]["speedup"] is None
    assert (
        "fails failed: it ended with status 7\n  out of [2Jmemory\n" in Path("kept/results.txt").read_text()
    )


def test_a_timeout_ends_a_process():
    document = bench("--timeout", "50ms", "--measure", "process", "--", "sleep", "1000", status=1)
    assert document["results"][0]["status"] == "timed-out"


@pytest.mark.parametrize("measure", ["process", pytest.param("predict", marks=needs_collector)])
def test_an_interruption_keeps_what_has_finished(measure):
    os.mkfifo("alive")
    configurations = [
        {"name": "done", "command": ["true"]},
        {"name": "hangs", "command": ["sh", "-c", "sleep 1000 > alive & wait"], "measure": measure},
        {"name": "later", "command": ["true"]},
    ]
    path = plan(configurations=configurations, **QUICK | {"iterations": 1})
    with (
        subprocess.Popen(
            [PROGRAM, "bench", "--format", "json", path],
            stdout=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process,
        open("alive") as alive,
    ):
        process.send_signal(signal.SIGINT)
        document = json.loads(process.communicate(timeout=120)[0])
        assert select.select([alive], [], [], 120)[0], "the workload's child is still running"
    assert process.returncode == 130
    assert document["interrupted"]
    assert [(row["status"], row["samples"]) for row in document["results"]] == [
        ("ok", 1),
        ("not-run", 0),
        ("not-run", 0),
    ]
    assert not list(Path(os.environ["TMPDIR"]).iterdir())


def test_a_terminal_gets_a_progress_bar():
    master, slave = os.openpty()
    subprocess.run([PROGRAM, "bench", plan(command=["true"], **QUICK)], stderr=slave, check=True, timeout=120)
    received = b""
    while b"2/2 true" not in received:
        assert select.select([master], [], [], 120)[0], received
        received += os.read(master, 4096)
    assert "█░".encode() in received


def test_names_cannot_leave_the_results_folder():
    path = plan(
        command=["true", "{m}"], configurations=[{"name": "../x"}], matrix={"m": ["a/b", "c" * 300]}, **QUICK
    )
    rows = list(
        csv.DictReader(dlperf("bench", path, "--format", "csv", "--results-dir", "kept").stdout.splitlines())
    )
    assert json.loads(rows[0]["parameters"]) == {"m": "a/b"}
    assert min(os.listdir("kept/timings")) == "%2E.%2Fx,m=a%2Fb.csv"
    assert len(os.listdir("kept/timings")) == 2


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        ("iteration: 5", "no key 'iteration'"),
        ("iterations: many", "whole number"),
        ("iterations: 2", "warm-up (2) must be fewer"),
        ("command: [b]", "comes twice"),
        ("args: --fast", "must be a list"),
        ("args: [{model}]", "put quotes"),
        ("args: ['{modle}']", "{modle} is no parameter"),
        ("matrix: {model: [a, b]}", "nothing uses {model}"),
        ("matrix: {model: []}", "no values"),
        ("matrix: {batch_size: [1]}", "use 'batch_sizes'"),
        ("batch_sizes: [1, 8]", "would be invented"),
        ("mode: server", "offline or single-stream"),
        ("measure: range", "range:NAME"),
        ("budgets: [p90 < 5]", "with its unit"),
        ("budgets: [p95 < 5ms]", "must begin with"),
        ("budgets: [speedup > 0.9]", "baseline with itself"),
        ("configurations: [{name: a, budgets: speedup > 1}, {name: b}]", "baseline with itself"),
        ("baseline: other", "no configuration is named"),
        ("configurations: [{name: a}, {name: a}]", "two configurations"),
        ("configurations: [{args: [a]}]", "needs a name"),
        ("timeout: soon", "such as 30s"),
        ("env: [A=1]", "map names"),
        ("\tmode: offline", "line 3 is indented with a tab"),
        ("env: {A: 1}\xa0", "line 3 has a no-break space"),
        ("mode: a: b", "correct the YAML"),
    ],
)
def test_a_mistake_is_reported_with_its_line_before_anything_runs(mistake, cause):
    Path("plan.yaml").write_text(f"# A plan\ncommand: [touch, ran]\n{mistake}\n")
    message = error_line("bench", "plan.yaml")
    assert "plan.yaml:3: " in message
    assert cause in message
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "name either"),
        ("./app 1", "put -- before"),
        ("--batch-sizes 1,8 -- true", "--reads-batch-size"),
        ("--batch-sizes 1,,8 -- true", "needs a value"),
        ("--mode single-stream --batch-sizes 8 -- true {batch_size}", "only batch size 1"),
        ("--iterations 5 --warmup 5 -- true", "must be fewer"),
        ("--measure process --phase load -- true", "no phases"),
    ],
)
def test_usage(arguments, cause):
    assert cause in error_line("bench", *arguments.split(), status=2)


def test_the_schema_has_the_keys_that_the_program_takes():
    def keys(**mistake):
        return set(error_line("bench", plan(**mistake)).strip().split("its keys are ")[1].split(", "))

    properties = json.loads((ROOT / "schemas/bench-plan.schema.json").read_text())["properties"]
    assert set(properties) == keys(unknown=1)
    assert set(properties["configurations"]["items"]["properties"]) == keys(configurations=[{"unknown": 1}])
