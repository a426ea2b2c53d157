"""Writes loops in which a GPU loses time only where a test says, and reads their findings. Times are µs."""

from kineto import US, Trace
from support import by_name, report

A100 = {"deviceProperties": [{"id": 0, "name": "NVIDIA A100", "numSms": 100}]}
FULL = {"grid": [400, 1, 1], "block": [256, 1, 1]}
PINNED = "Memcpy HtoD (Pinned -> Device)"
PAGEABLE = "Memcpy HtoD (Pageable -> Device)"
STEP = 10_000
STEPS = 4


class Job(Trace):
    """A host that is just in time for each operation, so that the GPU idles only where a test says."""

    def __init__(self, **properties):
        super().__init__(**(A100 | properties))
        self.now = 10

    def work(self, length, name="work", call="cudaLaunchKernel", **args):
        self.call(call, self.now, self.now).gpu(name, self.now, self.now + length, **(FULL | args))
        self.now += length

    def copy(self, length, name=PINNED):
        self.work(length, name, "cudaMemcpyAsync", category="gpu_memcpy", bytes=length * 10_000)

    def host(self, length, name=None):
        if name:
            self.range(name, self.now, self.now + length)
        self.now += length

    def api(self, length, name):
        self.call(name, self.now, self.now + length)
        self.now += length

    def steps(self, body, count=STEPS):
        """Each step is the body, and then one kernel up to STEP."""
        for number in range(count):
            start = self.now
            body(self)
            self.work(STEP - (self.now - start))
            self.range(f"ProfilerStep#{number}", start, self.now)
        return self


def judge(trace, *options):
    return report(trace.save(), *options)


def stakes(document):
    return {row["rule"]: row["at_stake_ns"] / US for row in document["findings"]}


def outcome(document, rule):
    return by_name(document["checks"], "rule")[rule]["outcome"]


def causes(document):
    return {row["cause"]: row["idle_ns"] / US for row in document["idle_causes"]}


def with_one_slow_step(extra):
    job = Job().steps(lambda j: j.work(5000))
    start = job.now
    job.work(5000)
    extra(job)
    job.work(5000)
    job.range("ProfilerStep#slow", start, job.now)
    return job.steps(lambda j: j.work(5000))
