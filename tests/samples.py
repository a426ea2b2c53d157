"""Writes a recording of CPU samples by hand; see include/dlperf/spool_samples.h. Times are microseconds."""

import struct
from pathlib import Path

from kineto import US
from support import dlperf

CODE, FRAME, THREAD, SAMPLE, COUNTER, CONCURRENCY, RANK = range(1, 8)
NATIVE, PYTHON = 0, 1
CPU_USE, RESIDENT, READ_RATE, WRITE_RATE = range(6, 10)
NO_CALLER = 0xFFFFFFFF
SPOOL_VERSION = 4


class Samples:
    def __init__(self, lost=0, hardware=(0,) * 6, period_ns=1_000_000, stop_errno=0):
        self.header = struct.pack(
            "=8s11qIi640x", b"dlperfS", period_ns, lost, 0, 0, 0, *hardware, 0, stop_errno
        )
        self.entries = bytearray()
        self.codes, self.frames, self.threads = {}, {}, {}

    def add(self, kind, first=0, second=0, value=0, variety=0, text=b""):
        self.entries += struct.pack("=BBHIqq", kind, variety, len(text), first, second, value) + text

    def thread(self, tid, pid=1):
        if tid not in self.threads:
            self.threads[tid] = len(self.threads)
            self.add(THREAD, self.threads[tid], pid | tid << 32, text=b"worker" if tid != pid else b"app")
        return self.threads[tid]

    def frame(self, caller, place, source):
        """A Python frame as "name:line", or a native one as "/library@address"."""
        if "@" in place:
            library, position = place.split("@")
            code = (NATIVE, f"{library}\0")
        else:
            name, position = place.rsplit(":", 1)
            code = (PYTHON, f"{name}\0{source}")
        if code not in self.codes:
            self.codes[code] = len(self.codes)
            self.add(CODE, variety=code[0], text=code[1].encode())
        key = (caller, self.codes[code], int(position, 0))
        if key not in self.frames:
            self.frames[key] = len(self.frames)
            self.add(FRAME, *key)
        return self.frames[key]

    def sample(self, stack, times, tid=1, pid=1, source="/nowhere/app.py"):
        frame = NO_CALLER
        for place in stack.split(" "):
            frame = self.frame(frame, place, source)
        thread = self.thread(tid, pid)
        for time in times:
            self.add(SAMPLE, thread, frame, time * US)
        return self

    def counter(self, kind, steps, tid=1):
        thread = self.thread(tid)
        for time, amount in steps.items():
            self.add(COUNTER, thread, amount, time * US, kind)
        return self

    def rank(self, rank, pid):
        self.add(RANK, self.thread(pid, pid), rank)
        return self

    def concurrency(self, threads, length, at):
        self.add(CONCURRENCY, threads, length * US, at * US)
        return self

    def save(self, name="spool", delay=0):
        """The run starts at 1 ns on both clocks, and its host has no name, as in a trace of kineto.py."""
        folder = Path(name)
        folder.mkdir(exist_ok=True)
        run = struct.pack("=8sIIqqq72x16xqq32x", b"dlperfR", SPOOL_VERSION, 1, 1, 1, 10**12, 0, delay * US)
        (folder / "run.info").write_bytes(run + b"app")
        (folder / "samples.info").write_bytes(self.header + self.entries)
        return folder

    def profile(self, *others, name="samples.dlperf", **options):
        dlperf("import", "-o", name, self.save(**options), *others)
        return Path(name)


def folded(path):
    lines = dlperf("export", "--format", "folded", path).stdout.splitlines()
    return {stack: int(count) for stack, count in (line.rsplit(" ", 1) for line in lines)}


def training_samples(source="/nowhere/app.py", **options):
    """20 samples: a loader, a recursive parser and a model that calls a library."""
    samples = Samples(**options)
    samples.sample("main:9 load:2", range(10, 16), source=source)
    samples.sample("main:9 load:3 parse:5 parse:5 parse:6", range(20, 24), source=source)
    samples.sample("main:10 forward:7 /nowhere/libblas.so@0x1200", range(110, 118), source=source)
    return samples.sample("/nowhere/libblas.so@0x80", (120, 210), tid=2)
