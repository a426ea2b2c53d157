#!/usr/bin/env python3
"""Prints synthetic-vae-gpu.json: the example's decoder as it might look on a GPU, in Kineto's format.

Every time and kernel name in it is invented. It exists so that the GPU rows can be seen and tested
without a GPU.
"""

import json

Event = dict[str, object]

PID = 100
ITERATIONS = 6
LAUNCH_NS = 6_000
LAUNCH_DELAY_NS = 4_000
# Type, name, and each kernel's name and nanoseconds.
LAYERS = [
    ("FullyConnected", "proj", [("synthetic_gemm", 14_000), ("synthetic_elementwise_bias", 3_000)]),
    ("TransposedConv2D", "tconv1", [("synthetic_dgrad_7x7", 96_000), ("synthetic_elementwise_bias", 4_000)]),
    ("ReLU", "relu1", [("synthetic_relu", 4_000)]),
    ("TransposedConv2D", "tconv2", [("synthetic_dgrad_3x3", 71_000), ("synthetic_elementwise_bias", 5_000)]),
    ("ReLU", "relu2", [("synthetic_relu", 5_000)]),
    ("TransposedConv2D", "tconv3", [("synthetic_dgrad_3x3", 83_000), ("synthetic_elementwise_bias", 3_000)]),
    ("ReLU", "relu3", [("synthetic_relu", 2_000)]),
    ("TransposedConv2D", "tconv4", [("synthetic_dgrad_3x3", 31_000), ("synthetic_elementwise_bias", 2_000)]),
    ("Sigmoid", "sigmoid", [("synthetic_sigmoid", 3_000)]),
]


class Simulation:
    """One thread that launches into one stream."""

    def __init__(self) -> None:
        self.events: list[Event] = []
        self.cpu_ns = 0
        self.gpu_ns = 0
        self.correlation = 0

    def add(self, category: str, name: str, start: int, end: int, args: Event | None = None) -> None:
        pid, tid = (0, 7) if args and "stream" in args else (PID, PID)
        event: Event = {"ph": "X", "cat": category, "name": name, "pid": pid, "tid": tid}
        self.events.append(event | {"ts": start / 1000, "dur": (end - start) / 1000, "args": args or {}})

    def close_range(self, name: str, start: int, own_ns: int = 1_000) -> None:
        self.cpu_ns += own_ns
        self.add("user_annotation", name, start, self.cpu_ns)

    def launch(self, call: str, category: str, name: str, duration: int, args: Event) -> None:
        self.correlation += 1
        call_start = self.cpu_ns + 2_000
        start = max(self.gpu_ns + 1_000, call_start + LAUNCH_DELAY_NS)
        self.gpu_ns = start + duration
        self.cpu_ns = self.gpu_ns + 2_000 if call == "cudaMemcpy" else call_start + LAUNCH_NS
        link: Event = {"correlation": self.correlation}
        self.add("cuda_runtime", call, call_start, self.cpu_ns, link)
        self.add(category, name, start, self.gpu_ns, link | {"device": 0, "stream": 7} | args)

    def predict(self, slowdown: int) -> None:
        call_start = self.cpu_ns
        for layer_type, name, kernels in LAYERS:
            layer_start = self.cpu_ns
            for kernel, duration in kernels:
                shape: Event = {"grid": [duration // 500, 1, 1], "block": [128, 1, 1]}
                self.launch("cudaLaunchKernel", "kernel", kernel, duration, shape)
            self.close_range(f"layer:{layer_type}:{name}", layer_start, 5_000 * slowdown)
        self.close_range("predict:decoder_predict", call_start)

    def iterate(self, slowdown: int) -> None:
        start = self.cpu_ns
        self.close_range("randn", start, 60_000)
        self.launch("cudaMemcpy", "gpu_memcpy", "Memcpy HtoD (Pageable -> Device)", 8_000, {"bytes": 2_000})
        self.predict(slowdown)
        copy_start = self.cpu_ns
        self.launch("cudaMemcpy", "gpu_memcpy", "Memcpy DtoH (Device -> Pageable)", 19_000, {"bytes": 78_400})
        self.close_range("copy_out", copy_start)
        self.close_range("iteration", start)


def main() -> None:
    simulation = Simulation()
    simulation.add("cuda_runtime", "cudaMalloc", 10_000, 150_000)
    loop_start = simulation.cpu_ns = 160_000
    for iteration in range(ITERATIONS):
        simulation.iterate(slowdown=1 if iteration else 20)
    simulation.close_range("loop:images", loop_start)
    simulation.close_range("generateVAE", 0)
    print('{"synthetic": true, "deviceProperties": [{"id": 0, "name": "Imaginary GPU"}], "traceEvents": [')
    print(",\n".join(json.dumps(event, separators=(",", ":")) for event in simulation.events))
    print("]}")


if __name__ == "__main__":
    main()
