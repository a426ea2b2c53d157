"""Importing: time, memory and the size of the profile."""

import os
import sys
from pathlib import Path

from harness import MIB, MILLION, benchmark, check, fastest, generated, show, timed
from support import PROGRAM, report

PROFILE = Path("imported.dlperf")


def import_cost(trace):
    PROFILE.unlink(missing_ok=True)
    return timed(PROGRAM, "import", "-o", PROFILE, trace)


def imported_events():
    return report(PROFILE)["profile"]["events"]


@benchmark("import")
def import_a_million():
    """Import 1M events of PyTorch's JSON, with all analysis."""
    trace = Path(os.environ.get("DLPERF_BENCH_TRACE") or generated("kineto", MILLION))
    load = "import json, sys; json.load(open(sys.argv[1]))"
    ours, theirs = fastest(3, lambda: import_cost(trace), lambda: timed(sys.executable, "-c", load, trace))
    events = imported_events()
    show("Trace", f"{events:,} events, {trace.stat().st_size / 1e6:.0f} MB")
    show("dlperf-tui import", ours)
    show("Python's json.load", theirs)
    check("Time", ours.seconds / theirs.seconds, "of json.load's", at_most=1 / 3)
    check("Memory", ours.peak_bytes / MIB, "MiB", at_most=150)
    check("Profile size", PROFILE.stat().st_size / events, "bytes an event", at_most=80)


@benchmark("import-10m")
def import_ten_million():
    """Import 10M events."""
    traces = generated("kineto", MILLION), generated("kineto", 10 * MILLION)
    small, large = fastest(3, lambda: import_cost(traces[0]), lambda: import_cost(traces[1]))
    events = imported_events()
    show("1M events", small)
    show("10M events", large)
    check("Time of 10M events", large.seconds / small.seconds, "times 1M's", at_most=12)
    check("Memory of 10M events", large.peak_bytes / events, "bytes an event", at_most=100)
