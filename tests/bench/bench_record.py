"""Recording: what the collector and `run` cost the workload."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from harness import MILLION, benchmark, check, fastest, find_peer, show, timed
from support import BUILD, PROGRAM, ROOT, report

RUNS = 7
NVTX_COST = BUILD / "tests/bench/nvtx-cost"
RECORD = [PROGRAM, "run", "--no-tui", "-o", "run.dlperf"]
# NVTX alone is the least that nsys can be asked for.
NSYS_OPTIONS = ["profile", "--trace=nvtx", "--sample=none", "--cpuctxsw=none", "-f", "true", "-o", "run"]


def has_collector():
    if not NVTX_COST.exists():
        show("Left out", "this build has no collector")
    return NVTX_COST.exists()


def pair_costs(*recorder):
    """Nanoseconds for a push and a pop, and for two clock reads."""
    found = re.search(r"pop: ([\d.]+) ns; two clock reads: ([\d.]+)", timed(*recorder, NVTX_COST).output)
    return float(found[1]), float(found[2])


@benchmark("nvtx")
def nvtx():
    """An NVTX push and pop."""
    if not has_collector():
        return
    runs = sorted((pair_costs(*RECORD) for _ in range(RUNS)), key=lambda costs: costs[0] / costs[1])
    pair, clocks = runs[RUNS // 2]
    show("Two clock reads", f"{clocks:.0f} ns")
    show("Under dlperf-tui run", f"{pair:.0f} ns")
    show("Times two reads, in each run", " ".join(f"{ours / reads:.2f}" for ours, reads in runs))
    show("Outside a capture window", f"{pair_costs(*RECORD, '--delay', '1h')[0]:.0f} ns")
    show("With no profiler", f"{pair_costs()[0]:.0f} ns")
    if nsys := find_peer("nsys"):
        show("Under nsys", f"{pair_costs(nsys, *NSYS_OPTIONS)[0]:.0f} ns")
    check("Push and pop", pair / clocks, "times two reads", at_most=2)


@benchmark("cupti")
def cupti():
    """Hand-made CUPTI buffers to the spool, on one core."""
    if not has_collector():
        return
    output = "".join(timed(BUILD / "tests/bench/cupti-cost").output for _ in range(RUNS))
    show("Buffers walked by", re.search(r"walked by (.*)", output)[1])
    rates = sorted(int(rate) / MILLION for rate in re.findall(r"(\d+) records a second", output))
    show("Millions a second, in each run", " ".join(f"{rate:.1f}" for rate in reversed(rates)))
    check("CUPTI records", rates[RUNS // 2], "million a second", at_least=10)


def added_seconds(what, rounds, recorder, ranges):
    workload = [NVTX_COST, ranges]
    alone, recorded = fastest(rounds, lambda: timed(*workload), lambda: timed(*recorder, *workload))
    show(what, f"{recorded.seconds - alone.seconds:.3f} s added")
    return recorded.seconds - alone.seconds


@benchmark("run")
def run():
    """Time that recording adds, up to a saved profile."""
    if not has_collector():
        return
    tiny = added_seconds("dlperf-tui, 1 range", 9, RECORD, 1)
    large = added_seconds("dlperf-tui, 1M ranges", 3, RECORD, MILLION)
    assert report(Path("run.dlperf"))["profile"]["events"] == MILLION
    check("Added to a tiny program", tiny * 1e3, "ms", at_most=50)
    if nsys := find_peer("nsys"):
        added_seconds("nsys, 1 range", 2, [nsys, *NSYS_OPTIONS], 1)
        theirs = added_seconds("nsys, 1M ranges", 2, [nsys, *NSYS_OPTIONS], MILLION)
        check("Added to 1M ranges", large / theirs, "of nsys's", at_most=0.1)


@benchmark("torch", by_default=False)
def torch():
    """The PyTorch hook: its cost, and its agreement with torch.profiler."""
    python = ROOT / ".deps/frameworks/bin/python"
    if python.exists():
        subprocess.run([python, ROOT / "tests/bench/torch_cost.py"], check=True)
    else:
        show("Left out", "./dev test --frameworks installs PyTorch")


@benchmark("sampling", by_default=False)
def sampling():
    """CPU sampling: slowdown, memory, agreement with perf, and the Hotspots view's keys."""
    for part in ["slowdown", "memory", "perf", "keys"]:
        if part != "perf" or shutil.which("perf"):
            subprocess.run([sys.executable, ROOT / "tests/bench/sampling.py", part], check=True)
