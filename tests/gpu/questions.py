"""What only a GPU can tell about the collector: questions.py BUNDLE OUTPUT. ./check runs it.

Each function returns what it found, and raises Failed if the collector relies on another answer.
"""

import os
import sys
import tarfile
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from rig import Command, Failed, Rig, Skipped, expect, figures_in

KILLED = 137
STEPS = 20  # as in torch_workload.py
NO_LIBRARY_RANGES = dict.fromkeys(["CUDNN_NVTX_LEVEL", "CUBLAS_NVTX_LEVEL", "CUBLASLT_NVTX_LEVEL"], "0")


def doctor(rig: Rig) -> str:
    return "\n" + rig.run([rig.program, "doctor"]).rstrip()


def kernels_agree_with_cuda_events(rig: Rig) -> str:
    profile = rig.profile("plain", [rig.workload, "plain"])
    count, ns = profile.kernels("iteration IS NOT NULL")
    ratio = ns / profile.own["event_ns"]
    return expect(
        count == 100 and 0.97 <= ratio <= 1.01,
        f"{count} of 100 kernels, with {ratio:.2%} of the events' time; {profile.anomalies()}",
    )


def calls_lie_in_their_threads_ranges(rig: Rig) -> str:
    profile = rig.profile("threads", [rig.workload, "plain"])
    launches = "FROM events WHERE name LIKE 'cu%Launch%'"
    kinds = dict(profile.query(f"SELECT name, count(*) {launches} GROUP BY name"))
    [(strays,)] = profile.query(f"SELECT count(*) {launches} AND thread != pid")
    credited = [profile.kernels(f"layer = '{name}'")[0] for name in ("short", "long")]
    return expect(
        credited == [50, 50] and not strays,
        f"{credited} of 50 kernels in each layer, {strays} launches on other threads; records: {kinds}",
    )


def exit_delivers_the_last_kernel(rig: Rig) -> str:
    endings = ["exit-synchronised", "exit-after-reset", "exit-unsynchronised"]
    counts = {ending: rig.profile(ending, [rig.workload, ending]).kernels()[0] for ending in endings}
    return expect(counts[endings[0]] == counts[endings[1]] == 10, f"of 10 kernels: {counts}")


def loss_on_sigkill(rig: Rig) -> str:
    idle, busy = (
        rig.profile(name, [rig.workload, name], status=KILLED) for name in ("killed-idle", "killed-busy")
    )
    lost = [profile.own["launches"] - profile.kernels()[0] for profile in (idle, busy)]
    return expect(
        not lost[0] and busy.kernels()[0],
        f"lost {lost[0]} when idle, and {lost[1]} of {busy.own['launches']} under load",
    )


def graph_nodes_keep_their_layers(rig: Rig) -> str:
    profile = rig.profile("graph", [rig.workload, "graph"])
    short, long = (profile.kernels(f"layer = '{name}'") for name in ("short", "long"))
    return expect(
        short[0] == long[0] == 20 and short[1] < long[1], f"20 replays gave (kernels, ns) {short} and {long}"
    )


def capture_windows(rig: Rig) -> str:
    counts = [
        rig.profile("iterations", [rig.workload, "plain"], "--iterations", "5").kernels()[0],
        rig.profile("profiler-api", [rig.workload, "profiler-api"], "--profiler-api").kernels()[0],
    ]
    return expect(counts == [10, 7], f"{counts} kernels, of [10, 7]")


def devices_are_those_that_cuda_sees(rig: Rig) -> str:
    visible = (os.environ | rig.env).get("CUDA_VISIBLE_DEVICES", "")
    last = (
        visible.split(",")[-1]
        or rig.run(["nvidia-smi", "--query-gpu=index", "--format=csv,noheader"]).split()[-1]
    )
    profile = rig.profile("visible-devices", [rig.workload, "plain"], env={"CUDA_VISIBLE_DEVICES": last})
    [device] = profile.report["devices"]
    same = (device["uuid"] or "").replace("-", "") == "GPU" + profile.own["uuid"]
    return expect(
        same and device["ordinal"] == 0,
        f"CUDA_VISIBLE_DEVICES={last} gave ordinal {device['ordinal']}; the UUID matches: {same}",
    )


def memory_peak(rig: Rig) -> str:
    peak = rig.profile("memory", [rig.workload, "plain"]).report["devices"][0]["peak_memory_bytes"]
    return expect(peak and 256 << 20 <= peak < 272 << 20, f"{peak} bytes, for one block of {256 << 20}")


def sensors_and_waits(rig: Rig) -> str:
    profile = rig.profile("sensors", [rig.workload, "plain"])
    peaks = dict(profile.query("SELECT kind, peak FROM counter WHERE kind > 0"))
    [(waits,)] = profile.query("SELECT count(*) FROM events WHERE name LIKE '% Sync'")
    return expect(
        peaks and waits, f"peak mW, MHz and degrees: {[peaks.get(kind) for kind in (1, 2, 3)]}; {waits} waits"
    )


def launch_overhead(rig: Rig) -> str:
    command = [rig.workload, "launch-cost"]
    alone = median(figures_in(rig.run(command))["ns"] for _ in range(3))
    recorded = median(rig.profile("launch-cost", command).own["ns"] for _ in range(3))
    return f"an empty kernel takes {alone} ns alone and {recorded} ns recorded"


def cudnn_example(rig: Rig) -> Command:
    """It finds cuDNN and the CUDA runtime on the loader's path, or else in Python's wheels."""
    example = rig.workload.with_name("vae-cudnn")
    wheels = [str(folder) for place in sys.path for folder in Path(place).glob("nvidia/*/lib")]
    path = "LD_LIBRARY_PATH=" + ":".join(filter(None, [os.environ.get("LD_LIBRARY_PATH"), *wheels]))
    if not example.exists() or "not found" in rig.run(["env", path, "ldd", example]):
        raise Skipped("the cuDNN example was not built, or its libraries are not here")
    return ["env", path, example]


def cudnn_calls_with_real_handles(rig: Rig) -> str:
    profile = rig.profile("cudnn", cudnn_example(rig), "--shapes")
    ranges = {row["name"]: row["calls"] for row in profile.report["ranges"]}
    shaped = sum(calls for name, calls in ranges.items() if name.startswith("ConvBackwardData2D "))
    own = {name: calls for name, calls in ranges.items() if name.startswith("cudnn")}
    return expect(
        shaped == 80 and own and profile.kernels("layer = 'tconv4'")[0] >= 20,
        f"{shaped} of 80 transposed convolutions have shapes; cuDNN's ranges: {own}",
    )


def kernels_agree_with_torch_profiler(rig: Rig) -> str:
    theirs = figures_in(rig.run(rig.torch("own_profiler")))
    profile = rig.profile("torch", rig.torch("steps"))
    count, ns = profile.kernels("iteration IS NOT NULL")
    agree = count == theirs["kernels"] > 0 and abs(ns - theirs["ns"]) <= theirs["ns"] / 10
    return expect(
        agree, f"we have {count} kernels in {ns} ns, and torch.profiler {theirs}; {profile.anomalies()}"
    )


def pytorch_has_one_cupti_and_library_layers(rig: Rig) -> str:
    profile = rig.profile("torch-shapes", rig.torch("steps"), "--shapes", "--no-python")
    rates = {
        row["name"]: row["flops_per_second"] for row in profile.report["layers"] if row["source"] == "library"
    }
    shaped = {name.split()[0] for name, rate in rates.items() if rate}
    return expect(
        len(profile.own["cupti"]) == 1 and {"Conv2D", "MatMul"} <= shaped,
        f"mapped: {profile.own['cupti']}; FLOP/s by layer: {rates}",
    )


def libraries_name_layers_by_default(rig: Rig) -> str:
    layers = rig.profile("torch-library-ranges", rig.torch("steps"), "--no-python").report["layers"]
    names = sorted({row["name"] for row in layers if row["source"] == "library" and row["gpu_ns"]})
    both = all(any(name.startswith(prefix) for name in names) for prefix in ("cudnn", "cublas"))
    return expect(both, f"with GPU time: {names}")


def the_hook_credits_kernels_to_modules(rig: Rig) -> str:
    layers = rig.profile("torch-modules", rig.torch("steps")).report["layers"]
    types = sorted(row["type"] for row in layers if row["source"] == "module" and row["gpu_ns"])
    return expect(types == ["Conv2d"] * 4 + ["Linear"] + ["ReLU"] * 4, f"modules with GPU time: {types}")


def pytorch_graphs_keep_their_layers(rig: Rig) -> str:
    layers = rig.profile("torch-graph", rig.torch("graph")).report["layers"]
    calls = {row["name"]: row["calls"] for row in layers if row["source"] == "annotation" and row["gpu_ns"]}
    return expect(list(calls.values()) == [STEPS] * 9, f"calls of the 9 layers that do work: {calls}")


def a_program_that_starts_torch_profiler(rig: Rig) -> str:
    profile = rig.profile("torch-own-profiler", rig.torch("own_profiler"))
    ours = profile.kernels("iteration IS NOT NULL")[0]
    noticed = "cupti-taken-over" in profile.anomalies()
    return expect(
        ours >= 9 * STEPS or noticed,
        f"it saw {profile.own['kernels']} kernels and we saw {ours}; {profile.anomalies()}",
    )


def a_program_that_starts_onnx_runtimes_profiler(rig: Rig) -> str:
    command = rig.torch("onnx_profiler")
    providers = [sys.executable, "-c", "import onnxruntime; print(onnxruntime.get_available_providers())"]
    if not (find_spec("onnx") and find_spec("onnxruntime")) or "CUDA" not in rig.run(providers):
        raise Skipped("this Python has no ONNX Runtime for CUDA")
    profile = rig.profile("onnx-own-profiler", command)
    return expect(
        profile.kernels()[0] >= STEPS or "cupti-taken-over" in profile.anomalies(),
        f"we saw {profile.kernels()[0]} of {STEPS} kernels; {profile.own}; {profile.anomalies()}",
    )


def pytorch_overhead(rig: Rig) -> str:
    command = rig.torch("step_cost")
    costs = {
        "alone": figures_in(rig.run(command))["ns"],
        "without library ranges": rig.profile("torch-cost", command, env=NO_LIBRARY_RANGES).own["ns"],
        "without the hook": rig.profile("torch-cost", command, "--no-python").own["ns"],
        "recorded": rig.profile("torch-cost", command).own["ns"],
        "with --shapes": rig.profile("torch-cost", command, "--shapes").own["ns"],
    }
    return f"ns a host-bound step: {costs}"


def raw_buffers_are_saved(rig: Rig) -> str:
    commands: dict[str, Command] = {name: [rig.workload, name] for name in ("plain", "graph")}
    with suppress(Skipped):
        commands["cudnn"] = cudnn_example(rig)
    with suppress(Skipped):
        commands["torch"] = rig.torch("steps")
    for name, command in commands.items():
        rig.run(command, {"CUDA_INJECTION64_PATH": str(rig.raw_buffers), "RAW_BUFFERS": f"{name}.buffers"})
    sizes = {name: (rig.output / f"{name}.buffers").stat().st_size for name in commands}
    return expect(min(sizes.values()) > 1000, f"bytes: {sizes}")


QUESTIONS: list[Callable[[Rig], str]] = [
    doctor,
    kernels_agree_with_cuda_events,
    calls_lie_in_their_threads_ranges,
    exit_delivers_the_last_kernel,
    loss_on_sigkill,
    graph_nodes_keep_their_layers,
    capture_windows,
    devices_are_those_that_cuda_sees,
    memory_peak,
    sensors_and_waits,
    launch_overhead,
    cudnn_calls_with_real_handles,
    kernels_agree_with_torch_profiler,
    pytorch_has_one_cupti_and_library_layers,
    libraries_name_layers_by_default,
    the_hook_credits_kernels_to_modules,
    pytorch_graphs_keep_their_layers,
    a_program_that_starts_torch_profiler,
    a_program_that_starts_onnx_runtimes_profiler,
    pytorch_overhead,
    raw_buffers_are_saved,
]


def ask(question: Callable[[Rig], str], rig: Rig) -> tuple[str, str]:
    try:
        return "passed", question(rig)
    except Skipped as reason:
        return "skipped", str(reason)
    except Failed as finding:
        return "failed", str(finding)
    except Exception as error:  # GPU time is scarce, so the other questions must still be asked
        return "failed", repr(error)


def ask_all(questions: list[Callable[[Rig], str]], rig: Rig, results: Path) -> bool:
    outcomes = []
    with (results / "answers.txt").open("w", buffering=1) as answers:
        for question in questions:
            outcome, finding = ask(question, rig)
            outcomes.append(outcome)
            for stream in (sys.stdout, answers):
                print(f"{outcome:8}{question.__name__.replace('_', ' ')}: {finding}", file=stream)
        for stream in (sys.stdout, answers):
            print(
                ", ".join(f"{outcomes.count(word)} {word}" for word in ("passed", "failed", "skipped")),
                file=stream,
            )
    with tarfile.open(results / "profiles.tar.gz", "w:gz") as archive:
        for path in sorted(rig.output.iterdir()):
            if not path.stem.endswith("-cost"):
                archive.add(path, path.name)
    return "failed" not in outcomes


def main(bundle: Path, results: Path) -> int:
    results.mkdir(parents=True, exist_ok=True)
    # The bundle's CUPTI matches its workload. PyTorch's own is loaded first, and so is still preferred.
    has_cupti = any(bundle.glob("lib/libcupti.so.*"))
    env = {"DLPERF_CUPTI": str(bundle / "lib")} if has_cupti and "DLPERF_CUPTI" not in os.environ else {}
    with TemporaryDirectory() as output:
        rig = Rig(bundle / "dlperf-tui", bundle / "workload", bundle / "libraw-buffers.so", Path(output), env)
        return 0 if ask_all(QUESTIONS, rig, results) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), Path(sys.argv[2])))
