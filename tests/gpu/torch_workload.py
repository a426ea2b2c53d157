"""The GPU check's PyTorch workloads: torch_workload.py SCENARIO. Each prints its own figures as JSON."""

import json
import sys
import time
from pathlib import Path
from typing import Any

import torch
from torch import nn

STEPS = 20


def prepared() -> tuple[nn.Module, torch.Tensor]:
    torch.manual_seed(0)
    blocks = [layer for _ in range(4) for layer in (nn.Conv2d(64, 64, 3, padding=1), nn.ReLU())]
    model = nn.Sequential(*blocks, nn.Flatten(), nn.Linear(64 * 56 * 56, 100)).cuda().eval()
    batch = torch.randn(32, 64, 56, 56, device="cuda")
    run_steps(model, batch, 5, "warm-up")
    return model, batch


def run_steps(model: nn.Module, batch: torch.Tensor, count: int, name: str = "iteration") -> None:
    for _ in range(count):
        with torch.cuda.nvtx.range(name), torch.cuda.nvtx.range("predict:net"):
            model(batch)
    torch.cuda.synchronize()


def steps() -> dict[str, Any]:
    run_steps(*prepared(), STEPS)
    mapped = {line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines()}
    return {"cupti": sorted(path for path in mapped if "libcupti" in path)}


def own_profiler() -> dict[str, Any]:
    model, batch = prepared()
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profiler:
        run_steps(model, batch, STEPS)
    profiler.export_chrome_trace("torch-profiler.json")
    run_steps(model, batch, 1, "after the profiler")
    events = json.loads(Path("torch-profiler.json").read_text())["traceEvents"]
    durations = [event["dur"] for event in events if event.get("cat") == "kernel"]
    return {"kernels": len(durations), "ns": round(sum(durations) * 1000)}


def graph() -> dict[str, Any]:
    model, batch = prepared()
    captured = torch.cuda.CUDAGraph()
    with torch.cuda.graph(captured):
        for number, layer in enumerate(model.children()):
            with torch.cuda.nvtx.range(f"layer:{type(layer).__name__}:layer{number}"):
                batch = layer(batch)
    for _ in range(STEPS):
        captured.replay()
    torch.cuda.synchronize()
    return {}


def step_cost() -> dict[str, Any]:
    """With a batch of one the host sets the pace, which is the worst case for a profiler."""
    model, batch = prepared()
    run_steps(model, batch[:1], 20)
    start = time.perf_counter_ns()
    run_steps(model, batch[:1], 1000)
    return {"ns": (time.perf_counter_ns() - start) // 1000}


def onnx_profiler() -> dict[str, Any]:
    import onnxruntime
    from onnx import TensorProto, helper

    x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, [1024]) for name in "xy")
    relu = helper.make_graph([helper.make_node("Relu", ["x"], ["y"])], "relu", [x], [y])
    model = helper.make_model(relu, ir_version=8, opset_imports=[helper.make_opsetid("", 14)])
    options = onnxruntime.SessionOptions()
    options.enable_profiling = True
    session = onnxruntime.InferenceSession(
        model.SerializeToString(), options, providers=["CUDAExecutionProvider"]
    )
    for _ in range(STEPS):
        session.run(None, {"x": torch.ones(1024).numpy()})
    session.end_profiling()
    return {"providers": session.get_providers()}


if __name__ == "__main__":
    scenario = {run.__name__: run for run in (steps, own_profiler, graph, step_cost, onnx_profiler)}[
        sys.argv[1]
    ]
    with torch.no_grad():
        print(json.dumps(scenario()))
