"""A saved profile's first frame, the time from a key to its frame, and how long Esc waits to be heard."""

import random
import sys

from bench_nsight import time_to_show
from harness import MIB, MILLION, benchmark, check, fastest, generated_profile, show, timed
from support import BUILD, PROGRAM

ENTER = "\n"
MARK_ALL = "0HmLm"
# Work that grows with the profile: the keys that lead to it, and the key that starts it.
LONG_WORK = {
    "Dashboard of a whole-run mark": (MARK_ALL, "2"),
    "Statistics of a whole-run mark": (MARK_ALL, "4"),
    "Instances of a kernel": ("4", ENTER),
    "Search for an absent name": ("/absent", ENTER),
    "Search for an absent duration": ("/>9000s", ENTER),
    "The whole run, filtered": ("0Fgemm", ENTER),
}


def timeline_keys(sweeps=20, length=100):
    """Zooming goes in sweeps, in and out by turns, so that every level is met at many places."""
    choose = random.Random(1).choice
    return "".join(
        first + "".join(choose(zoom * 10 + "adadadhjkljkpPiI[]ucgG") for _ in range(length - 1))
        for first, zoom in ["0w", "fs"] * (sweeps // 2)
    )


def press(profile, keys):
    """For each key, the milliseconds to its frame, and the longest part of them in which Esc is not heard."""
    lines = timed(BUILD / "tests/bench/key-cost", profile, keys).output.splitlines()
    return [[int(ns) / 1e6 for ns in line.split()] for line in lines]


def measure(millions):
    profile = generated_profile(millions * MILLION)
    (first,) = fastest(5, lambda: time_to_show(b"MadeUpNet", PROGRAM, profile) or sys.exit(1))
    check(f"First frame, {millions}M events", first.seconds * 1e3, "ms", at_most=50)
    check(f"Its memory, {millions}M events", first.peak_bytes / MIB, "MiB", at_most=64)
    times = sorted(ms for ms, _ in press(profile, timeline_keys()))
    show("Key to frame", f"median {times[len(times) // 2]:.2f} ms, longest {times[-1]:.1f} ms")
    check(f"Key to frame, {millions}M events", times[len(times) * 99 // 100], "ms at p99", at_most=16)
    for key, view in zip("234x", ["Dashboard", "Findings", "Statistics", "Iterations"], strict=True):
        opening, *moves = (ms for ms, _ in press(profile, key + "jjlkhjlL" * 3))
        show(view, f"opens in {opening:.1f} ms, slowest move {max(moves):.1f} ms")
    for work, (before, key) in LONG_WORK.items():
        whole, deaf = press(profile, before + key)[-1]
        show(work, f"{whole:.0f} ms, and Esc waits {deaf:.0f} ms at most")


@benchmark("views")
def views():
    """The views of saved profiles of 1M and 10M events."""
    measure(1)
    measure(10)


@benchmark("views-100m", by_default=False)
def views_of_a_hundred_million():
    """The views of a saved profile of 100M events, which takes about 8 GB of memory to make."""
    measure(100)
