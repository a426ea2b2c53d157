"""Runs the benchmarks that the bench_*.py files beside it register. See ./dev bench."""

import importlib
import os
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
STATUS_USAGE, STATUS_MISSED = 2, 3


def title(function):
    return function.__doc__.splitlines()[0].rstrip(".")


def main(names):
    sys.path.insert(0, str(HERE.parent))
    harness = importlib.import_module("harness")
    for path in sorted(HERE.glob("bench_*.py")):
        importlib.import_module(path.stem)
    known = harness.BENCHMARKS
    if set(names) - set(known):
        print("The benchmarks are these; one with a star runs only when named.", file=sys.stderr)
        for name, (function, by_default) in known.items():
            print(f"  {name + ('' if by_default else ' *'):<16}{title(function)}", file=sys.stderr)
        return STATUS_USAGE

    with tempfile.TemporaryDirectory(prefix="dlperf-bench-") as scratch:
        os.chdir(scratch)
        os.environ.update(XDG_CACHE_HOME=f"{scratch}/cache", XDG_CONFIG_HOME=f"{scratch}/config")
        print(f"{len(os.sched_getaffinity(0))} cores, load {os.getloadavg()[0]:.1f}")
        for name in names or [name for name, (_, by_default) in known.items() if by_default]:
            print(f"\n{name}: {title(known[name][0])}", flush=True)
            known[name][0]()
    if harness.missed:
        print(f"\nMissed: {'; '.join(harness.missed)}")
    return STATUS_MISSED if harness.missed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
