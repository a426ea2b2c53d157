"""What the benchmarks share: their register, timed commands, generated traces, peers and printing."""

import functools
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from support import BUILD, PROGRAM, ROOT

MIB, MILLION = 1 << 20, 1_000_000
GENERATOR = BUILD / "tests/bench/generate-trace"
BENCHMARKS = {}
missed = []


def benchmark(name, by_default=True):
    """Registers a function of no arguments. The first line of its docstring is its title."""

    def register(function):
        BENCHMARKS[name] = (function, by_default)
        return function

    return register


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    output: str = ""

    def __str__(self):
        return f"{self.seconds:.3f} s ({self.cpu_seconds:.2f} s of CPU), {self.peak_bytes / MIB:.0f} MiB"


def timed(*command, stdin=subprocess.DEVNULL):
    """Runs a command to its end. A failure stops the benchmarks."""
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdin=stdin, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        text = output.read()
    if process.returncode:
        sys.exit(f"{command[0]} ended with status {process.returncode}:\n{text}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, text)


def fastest(rounds, *measures):
    """The fastest Cost of each function. They take turns, so that a busy spell slows all alike."""
    costs = [[measure() for measure in measures] for _ in range(rounds)]
    return [min(column, key=lambda cost: cost.seconds) for column in zip(*costs, strict=True)]


@functools.cache
def generated(form, events):
    """A trace from generate_trace.c, in the run's scratch folder."""
    path = Path(f"{form}-{events}.{'sqlite' if form == 'nsight' else 'json'}").resolve()
    timed(GENERATOR, form, events, path)
    os.sync()  # or writing it back would slow what is measured next
    return path


@functools.cache
def generated_profile(events):
    """A profile of that many events. Its trace goes through a pipe, as 100M events would take 18 GB."""
    path = Path(f"profile-{events}.dlperf").resolve()
    with subprocess.Popen([GENERATOR, "lean", str(events), "-"], stdout=subprocess.PIPE) as generator:
        timed(PROGRAM, "import", "-o", path, "-", stdin=generator.stdout)
    return path


def find_peer(name):
    """What ./dev bench --peers installed, or else what is on the PATH. Says so if there is neither."""
    installed = {"nsys": "nsight/*/host/target-*/nsys", "nsys-ai": "nsys-ai/bin/nsys-ai"}[name]
    path = next((ROOT / ".deps").glob(installed), None) or shutil.which(name)
    if not path:
        show(name, "not installed, so nothing is compared with it; see ./dev bench --peers")
    return path


def show(what, figure):
    print(f"  {what:<38}{figure}", flush=True)


def check(what, value, unit, *, at_most=None, at_least=None):
    """Prints a figure beside its target."""
    met = value <= at_most if at_least is None else value >= at_least
    target = f"at most {at_most:.3g}" if at_least is None else f"at least {at_least:.3g}"
    show(what, f"{f'{value:.3g} {unit}':<24}{target:<16}{'met' if met else 'MISSED'}")
    if not met:
        missed.append(what)
