"""Writes small traces in the PyTorch profiler's format. Times are microseconds."""

import json
from pathlib import Path

US = 1000


class Trace:
    def __init__(self, **properties):
        self.events = []
        self.properties = properties
        self.correlation = 0

    def add(self, category, name, start, end, pid=1, tid=1, **args):
        event = {
            "ph": "X",
            "cat": category,
            "name": name,
            "pid": pid,
            "tid": tid,
            "ts": start,
            "dur": end - start,
        }
        self.events.append(event | {"args": args})
        return self

    def range(self, name, start, end, **more):
        return self.add("user_annotation", name, start, end, **more)

    def module(self, name, start, end, **more):
        return self.add("python_function", f"nn.Module: {name}", start, end, **more)

    def operator(self, name, start, end, **more):
        return self.add("cpu_op", name, start, end, **more)

    def call(self, name, start, end, **more):
        self.correlation += 1
        return self.add("cuda_runtime", name, start, end, correlation=self.correlation, **more)

    def gpu(self, name, start, end, category="kernel", device=0, stream=7, **args):
        """Work launched by the last call."""
        args = {"correlation": self.correlation, "device": device, "stream": stream} | args
        return self.add(category, name, start, end, pid=device, tid=stream, **args)

    def launch(self, at, name, start, end, tid=1, **more):
        return self.call("cudaLaunchKernel", at, at + 1, tid=tid).gpu(name, start, end, **more)

    def text(self):
        return json.dumps({"traceEvents": self.events} | self.properties)

    def save(self, name="trace.json"):
        Path(name).write_text(self.text())
        return Path(name)
