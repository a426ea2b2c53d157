"""Uses ONNX Runtime's sessions in the ways that the hook has to follow."""

import json
import multiprocessing
import os
import shutil
import signal
import threading

import numpy as np
import onnxruntime
from onnx import TensorProto, helper

FEED = {"x": np.ones((2, 2), np.float32)}


def session(name, options=None):
    x, y = (helper.make_tensor_value_info(value, TensorProto.FLOAT, [2, 2]) for value in "xy")
    nodes = [
        helper.make_node("MatMul", ["x", "x"], ["z"], "square"),
        helper.make_node("Neg", ["z"], ["y"], "flip"),
    ]
    graph = helper.make_graph(nodes, "graph", [x], [y])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    os.makedirs(os.path.dirname(name) or ".", exist_ok=True)
    with open(name, "wb") as file:
        file.write(model.SerializeToString())
    return onnxruntime.InferenceSession(name, options, providers=["CPUExecutionProvider"])


def in_worker(name, is_killed):
    global kept
    kept = session(name)
    kept.run(None, FEED)
    if is_killed:
        os.kill(os.getpid(), signal.SIGKILL)


for arguments in (("worker.onnx", False), ("killed.onnx", True)):
    worker = multiprocessing.get_context("fork").Process(target=in_worker, args=arguments)
    worker.start()
    worker.join()

options = onnxruntime.SessionOptions()
plain = session("encoder/model.onnx", options)
print(options.enable_profiling, options.profile_file_prefix, repr(plain.end_profiling()))
print(plain.run(None, FEED))
binding = plain.io_binding()
binding.bind_cpu_input("x", FEED["x"])
binding.bind_output("y")
plain.run_with_iobinding(binding)
del binding
plain.set_providers(["CPUExecutionProvider"])
thread = threading.Thread(target=plain.run, args=(None, FEED))
thread.start()
thread.join()

session("dropped.onnx").run(None, FEED)
try:
    session("refused.onnx").run(None, {})
except ValueError as error:
    print(error)

long = session("long.onnx")
for _ in range(8):
    long.run(None, FEED)

options.enable_profiling = True
own = session("own.onnx", options)
for _ in range(7):
    own.run(None, FEED)
shutil.move(own.end_profiling(), "own.json")
with open("own.json") as file:
    print(sum(event["name"] == "model_run" for event in json.load(file)))
