"""Builds a small classifier and runs it in ONNX Runtime: dlperf-tui run python onnx_inference.py"""

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

random = np.random.default_rng(0)
weights = {"filters": (32, 3, 3, 3), "classes": (32, 10)}
graph = helper.make_graph(
    [
        helper.make_node("Conv", ["image", "filters"], ["features"], "conv"),
        helper.make_node("Relu", ["features"], ["active"], "relu"),
        helper.make_node("ReduceMean", ["active"], ["pooled"], "pool", axes=[2, 3], keepdims=0),
        helper.make_node("MatMul", ["pooled", "classes"], ["logits"], "head"),
        helper.make_node("Softmax", ["logits"], ["scores"], "softmax"),
    ],
    "classifier",
    [helper.make_tensor_value_info("image", TensorProto.FLOAT, [8, 3, 64, 64])],
    [helper.make_tensor_value_info("scores", TensorProto.FLOAT, [8, 10])],
    [numpy_helper.from_array(random.random(shape, np.float32), name) for name, shape in weights.items()],
)
model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)

providers = [name for name in onnxruntime.get_available_providers() if name.startswith(("CUDA", "CPU"))]
session = onnxruntime.InferenceSession(model.SerializeToString(), providers=providers)
for _ in range(10):
    (scores,) = session.run(None, {"image": random.random((8, 3, 64, 64), np.float32) - 0.5})
print(f"best score {float(scores.max())}")
