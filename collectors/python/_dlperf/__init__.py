"""Names the layers of PyTorch and ONNX Runtime, from inside the workload and with the standard library alone.

Nothing more is loaded until the program imports one of them. The hook prints nothing, and its faults never
reach the program: it notes the first in the spool, and stops.
"""

from __future__ import annotations

import os

from .imports import after_import

# How much to record: "networks", "layers" or "operators".
LEVEL = os.environ.get("DLPERF_PYTHON", "off")


def start() -> None:
    if LEVEL == "off":
        return
    after_import("torch", "_dlperf.pytorch")
    after_import("torch._dynamo", "_dlperf.dynamo")
    after_import("onnxruntime", "_dlperf.onnx_runtime")
