"""A saved profile's first frame, and the time from a key to its frame."""

import sys

from bench_nsight import time_to_show
from harness import MIB, MILLION, benchmark, check, fastest, generated_profile, show, timed
from support import BUILD, PROGRAM


def measure(millions):
    profile = generated_profile(millions * MILLION)
    (first,) = fastest(5, lambda: time_to_show(b"MadeUpNet", PROGRAM, profile) or sys.exit(1))
    check(f"First frame, {millions}M events", first.seconds * 1e3, "ms", at_most=50)
    check(f"Its memory, {millions}M events", first.peak_bytes / MIB, "MiB", at_most=64)
    times = sorted(map(int, timed(BUILD / "tests/bench/key-cost", profile, 2000).output.split()))
    show("Key to frame", f"median {times[len(times) // 2] / 1e6:.2f} ms, longest {times[-1] / 1e6:.1f} ms")
    check(f"Key to frame, {millions}M events", times[len(times) * 99 // 100] / 1e6, "ms at p99", at_most=16)


@benchmark("views")
def views():
    """The timeline of saved profiles of 1M and 10M events."""
    measure(1)
    measure(10)


@benchmark("views-100m", by_default=False)
def views_of_a_hundred_million():
    """The timeline of a saved profile of 100M events, which takes about 8 GB of memory to make."""
    measure(100)
