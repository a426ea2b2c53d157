"""Measures `run --sample`: sampling.py slowdown | interruptions | memory [SECONDS] | perf | keys."""

import random
import re
import resource
import sqlite3
import statistics
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from samples import Samples
from support import BUILD, PROGRAM, report

# A fixed amount of work under 30 Python frames. It prints its own CPU and wall time.
PYTHON_WORK = """
import time
def descend(depth):
    return descend(depth - 1) if depth else sum(i * i for i in range(5_000_000))
cpu, wall = time.process_time(), time.perf_counter()
descend(30)
print(time.process_time() - cpu, time.perf_counter() - wall)
"""
# Prints the time lost to gaps of 2 to 500 us for each second that it ran. Other programs' turns are longer.
CLOCK_WATCHER = """
import time
def watch(depth):
    if depth:
        return watch(depth - 1)
    lost, ran, before = 0, 0, time.perf_counter_ns()
    while ran < 1e9:
        now = time.perf_counter_ns()
        gap, before = now - before, now
        if gap < 2_000:
            ran += gap
        elif gap < 500_000:
            lost += gap
    return lost / ran
print(watch(30))
"""
# Ever new stacks, so that the sampler's tables would grow if they could. It prints the launcher's memory.
WANDERING_WORK = """
import os, random, sys, time
def left(depth): return random.choice((left, right))(depth - 1) if depth else sum(range(3000))
def right(depth): return random.choice((left, right))(depth - 1) if depth else sum(range(3000))
for part in range(10):
    end = time.monotonic() + float(sys.argv[1]) / 10
    while time.monotonic() < end:
        left(60)
    print(next(line for line in open(f"/proc/{os.getppid()}/status") if "RssAnon" in line).split()[1])
"""
SELF_BY_SYMBOL = """
WITH RECURSIVE charged(frame, count) AS (
  SELECT id, samples FROM stack_frame
  UNION ALL SELECT caller, count FROM charged JOIN stack_frame ON id = frame WHERE inlined)
SELECT text, sum(count) FROM charged JOIN stack_frame ON stack_frame.id = frame
JOIN function ON function.id = function JOIN string ON string.id = name
WHERE NOT inlined AND text != '[kernel]' GROUP BY text ORDER BY 2 DESC
"""


def output(*command):
    return subprocess.run([*map(str, command)], capture_output=True, text=True, check=True).stdout


def recorded(folder, *words):
    return output(PROGRAM, "run", "-o", folder / "run.dlperf", *words)


def slowdown(folder, pairs="15"):
    """The median ratio over pairs of runs. CPU time includes the interrupts, and wall time any waiting."""
    ratios = []
    for _ in range(int(pairs)):
        plain, sampled = (
            map(float, recorded(folder, *option, sys.executable, "-c", PYTHON_WORK).split())
            for option in ([], ["--sample"])
        )
        ratios.append([after / before for before, after in zip(plain, sampled, strict=True)])
    cpu, wall = map(statistics.median, zip(*ratios, strict=True))
    print(f"sampled / plain at the default rate: CPU time {cpu:.3f}, wall time {wall:.3f}")


def interruptions(folder, pairs="5"):
    """The slowdown without cache effects, which a busy machine can measure too."""
    for _ in range(int(pairs)):
        plain, sampled = (
            float(recorded(folder, *option, sys.executable, "-c", CLOCK_WATCHER))
            for option in ([], ["--sample"])
        )
        print(f"sampled / plain at the default rate: {(1 + sampled) / (1 + plain):.3f}")


def memory(folder, seconds="600", rate="249"):
    sizes = recorded(folder, f"--sample={rate}", sys.executable, "-c", WANDERING_WORK, seconds).split()
    print(f"the launcher's private MiB over {seconds} s:", *(int(size) // 1024 for size in sizes))
    print(
        f"its peak, saving the profile: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024} MiB"
    )
    print("samples:", report(folder / "run.dlperf", "--section", "sampling")["sampling"][0]["samples"])


def perf(folder, *command):
    """perf charges an inlined call to the function that holds it, so this does too."""
    command = command or [BUILD / "examples/vae-cpu"]
    recorded(folder, "--sample=4999", *command)
    with closing(sqlite3.connect(folder / "run.dlperf")) as database:
        ours = database.execute(SELF_BY_SYMBOL).fetchall()
    all_samples = sum(count for _, count in ours)
    print("dlperf-tui:", ", ".join(f"{name} {count / all_samples:.2%}" for name, count in ours[:5]))
    output("perf", "record", "-N", "-F4999", "-ecpu-clock:u", "-o", folder / "perf.data", *command)
    table = output("perf", "report", "--stdio", "--sort=symbol", "-i", folder / "perf.data")
    print(
        "perf:      ",
        ", ".join(f"{name} {share}" for share, name in re.findall(r"(\S+%) +\[\.\] (\S+)", table)[:5]),
    )


def keys(folder):
    """CPU time for a key and its frame, at 200x50, over 400,000 frames of 20,000 functions."""
    chance, samples = random.Random(1), Samples()
    for start in range(0, 2_000_000, 100):
        names = [
            f"f{int(chance.paretovariate(1) if depth < 12 else chance.random() * 20_000)}"
            for depth in range(30)
        ]
        samples.sample(" ".join(f"{name}:1" for name in names), range(start + 1, start + 51))
    path = folder / "large.dlperf"
    output(PROGRAM, "import", "-o", path, samples.save(folder / "spool"))

    def cpu_ms(steps):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        output(BUILD / "tests/play", path, "size=200x50", *steps)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime) * 1000

    opening = min(cpu_ms([]) for _ in range(3))
    print(f"opening: {opening:.0f} ms")
    for first, repeated in [
        ("", "↓ → ↑ Enter 0"),
        ("/ type=f1 Enter", "n"),
        ("b", "PgDn u ↓"),
        ("b", "Enter b"),
    ]:
        steps = repeated.split() * 100
        print(f"{repeated}: {(cpu_ms(first.split() + steps) - opening) / len(steps):.1f} ms a key")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        {"slowdown": slowdown, "interruptions": interruptions, "memory": memory, "perf": perf, "keys": keys}[
            sys.argv[1]
        ](Path(name), *sys.argv[2:])
