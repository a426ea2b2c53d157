"""Measures what the PyTorch hook costs, and how well it agrees with torch.profiler.

    .deps/frameworks/bin/python tests/bench/torch_cost.py

Each figure compares calls with and without the hook, which alternate in one recorded process.
"""

import json
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))
from support import PROGRAM

RESNET_PAIRS, PROFILED_RUNS = 30, 10
CONTAINERS = {"Compared", "Sequential", "BasicBlock"}  # their times include their children's


def paired_times(torch, work, pairs):
    """CPU nanoseconds of `work` without the hook and with it."""
    places = [(torch.nn.Module, "__call__"), (torch.autograd, "_engine_run_backward")]
    hooked = [getattr(*place) for place in places]
    times = {False: [], True: []}
    for turn in range(2 * pairs + 2):
        with_hook = turn % 4 in (1, 2)  # each goes first as often as the other
        for place, function in zip(places, hooked, strict=True):
            setattr(*place, function if with_hook else function.__wrapped__)
        start = time.thread_time_ns()
        work()
        times[with_hook].append(time.thread_time_ns() - start)
    for place, function in zip(places, hooked, strict=True):
        setattr(*place, function)
    return times[False][1:], times[True][1:]


def print_cost(title, times, module_calls):
    added = statistics.median(hooked - plain for plain, hooked in zip(*times, strict=True))
    plain = statistics.median(times[0])
    each = added / module_calls / 1e3
    at_best = (min(times[1]) - min(times[0])) / module_calls / 1e3
    print(f"{title}: {plain / 1e6:.2f} ms, {added / plain:+.2%}")
    print(f"  a module call: {each:+.2f} µs, or {at_best:+.2f} µs between the fastest of each")


def measure(output):
    import torch
    import torchvision

    torch.set_num_threads(1)
    empty = torch.nn.Sequential(*(torch.nn.Identity() for _ in range(999)))
    small = torch.nn.Sequential(*(torch.nn.Linear(4, 4) for _ in range(99)))
    resnet, image, vector = (
        torchvision.models.resnet18().eval(),
        torch.randn(1, 3, 224, 224),
        torch.ones(1, 4),
    )
    with torch.no_grad():
        print_cost("Empty modules", paired_times(torch, lambda: empty(vector), 100), 1000)
        print_cost("ResNet-18", paired_times(torch, lambda: resnet(image), RESNET_PAIRS), 75)
    print_cost("Training tiny layers", paired_times(torch, lambda: small(vector).sum().backward(), 30), 100)

    # Both time the same calls, so the machine's noise cancels. The class gives them a network of their own.
    resnet = torchvision.models.resnet18().eval()
    resnet.__class__ = type("Compared", (type(resnet),), {})
    with torch.no_grad(), torch.profiler.profile(with_stack=True) as profiler:
        for _ in range(PROFILED_RUNS):
            resnet(image)
    profiler.export_chrome_trace(output)


def module_times(trace):
    """torch.profiler's nanoseconds in each call, by class of module; it names one "nn.Module: Conv2d_3".

    That event is the frame of Module.__call__, which here is the hook's, slowed many times over by the
    profiler's tracing of each call in it. The module's own work is the _call_impl frame directly inside.
    """
    frames = [e for e in json.loads(trace.read_text())["traceEvents"] if e.get("cat") == "python_function"]
    names = {frame["args"]["Python id"]: frame["name"] for frame in frames}
    times = defaultdict(list)
    for frame in sorted(frames, key=lambda frame: frame["ts"]):
        caller = names.get(frame["args"].get("Python parent id"), "")
        if caller.startswith("nn.Module: ") and frame["name"].endswith(": _call_impl"):
            times[caller.removeprefix("nn.Module: ").rpartition("_")[0]].append(frame["dur"] * 1e3)
    return times


def layer_times(profile, network):
    times = defaultdict(list)
    query = "SELECT layer_type, duration_ns FROM events WHERE network = ? AND name = layer ORDER BY start_ns"
    with closing(sqlite3.connect(profile)) as database:
        for kind, duration in database.execute(query, (network,)):
            times[kind].append(duration)
    return times


def print_agreement(ours, theirs):
    """By the median of the runs, since a thread switch between the two clocks' readings spoils a sum."""

    def by_run(times):
        calls = len(times) // PROFILED_RUNS
        return [sum(times[run * calls : (run + 1) * calls]) for run in range(PROFILED_RUNS)]

    leaves = {kind: times for kind, times in ours.items() if kind not in CONTAINERS}
    for kind, times in sorted(leaves.items(), key=lambda item: -sum(item[1])):
        share = sum(times) / sum(map(sum, leaves.values()))
        ratio = statistics.median(a / b for a, b in zip(by_run(times), by_run(theirs[kind]), strict=True))
        print(f"{kind}: {share:.1%} of the run, {ratio - 1:+.1%} on torch.profiler")


def compare():
    with tempfile.TemporaryDirectory() as folder:
        profile, output = Path(folder, "run.dlperf"), Path(folder, "torch.json")
        command = [PROGRAM, "run", "--no-tui", "-o", profile, sys.executable, __file__, output]
        result = subprocess.run(command, stderr=subprocess.PIPE, text=True, check=False)
        if result.returncode:
            sys.exit(result.stderr)
        print_agreement(layer_times(profile, "Compared"), module_times(output))


if __name__ == "__main__":
    measure(sys.argv[1]) if sys.argv[1:] else compare()
