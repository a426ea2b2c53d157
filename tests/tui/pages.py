"""A folder from which every view and page can be reached, and the keys that visit them."""

import os
from pathlib import Path

from samples import CPU_USE, training_samples
from support import dlperf
from training_traces import rank_trace, training_steps

# Would retitle the window, turn the text round, and take twice the cells that it has characters.
ODD = "\x1b]0;title\x07\x9b31m\u202e层层"


def make_folder():
    """a.dlperf has layers, iterations and samples, b.dlperf has two ranks, and c.json is not imported yet."""
    folder, source = Path("profiles"), Path("app.py").resolve()
    folder.mkdir()
    source.write_text(f"read_files()  # {ODD}\n" * 10)
    trace = training_steps(6)
    trace.module(f"{ODD}_0", 10_051, 10_059).launch(10_052, ODD * 30, 11_100, 11_200)
    trace.range(f"ProfilerStep#{6}", 12_000, 12_900).launch(12_800, "gemm", 12_810, 12_820)
    samples = training_samples(str(source)).counter(CPU_USE, {10: 80})
    samples.sample(f"main:9 {ODD}:1", range(30, 40), source=str(source))
    samples.profile(trace.save(), name=folder / "a.dlperf")
    ranks = [rank_trace(rank, host=f"node{rank}{ODD}").save(f"rank{rank}.json") for rank in (0, 1)]
    dlperf("import", "-o", folder / "b.dlperf", *ranks)
    training_steps(2).save(folder / f"c{ODD}.json")
    for age, path in enumerate(sorted(folder.iterdir())):
        os.utime(path, (0, 1_000_000_000 - age * 86400))
    return folder


# From the browser on: the page, the keys that lead to it from the one before, and text that is new there.
TOUR = [
    ("browser", "", "a.dlperf"),
    ("timeline", "H\r", "Stream 7"),
    ("dashboard", "2", "Operation details"),
    ("findings", "3", "Fix:"),
    ("statistics", "4", "Call tree"),
    ("flame graph", "5", "all 100%"),
    ("functions", "b", "Library"),
    ("source", "Hv", "read_files()"),
    ("iterations", "x", "Cause"),
    ("help", "?", "Keys"),
    ("ranks", "qqHj\rR", "clocks:"),
    ("diff", "qH Ld", "Before"),
]


def tour(terminal):
    """Yields the name of each page when it is wholly drawn."""
    for page, keys, text in TOUR:
        terminal.expect(text, keys)
        terminal.settle()
        yield page
