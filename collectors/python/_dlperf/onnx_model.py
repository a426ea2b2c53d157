"""What the hook needs to know of a session's model, without the onnx package."""

from __future__ import annotations

import mmap
import os
from collections.abc import Iterator
from typing import Any

# Field numbers in ONNX's ModelProto and GraphProto.
GRAPH, NODE = 7, 1
UNKNOWN_NODES = 500  # for a model in another format


def name_of(session: Any) -> str:
    """Its file's name, or its folder's for the many that are called model.onnx; otherwise its graph's."""
    path = getattr(session, "_model_path", None)
    if not path:
        return str(session.get_modelmeta().graph_name) or "model"
    folder, file = os.path.split(os.path.abspath(os.fsdecode(path)))
    stem = os.path.splitext(file)[0]
    return os.path.basename(folder) or stem if stem == "model" else stem


def read_varint(data: Any, at: int) -> tuple[int, int]:
    value = shift = 0
    while data[at] & 0x80:
        value |= (data[at] & 0x7F) << shift
        shift, at = shift + 7, at + 1
    return value | data[at] << shift, at + 1


def submessages(data: Any, at: int, end: int, field: int) -> Iterator[tuple[int, int]]:
    """Where each one with this number starts and ends. These two messages hold no fixed-width fields."""
    while at < end:
        tag, at = read_varint(data, at)
        value, at = read_varint(data, at)
        if tag & 7 == 2:
            if tag >> 3 == field:
                yield at, at + value
            at += value
        elif tag & 7:
            raise ValueError("not an ONNX model")


def count_in(data: Any) -> int:
    return sum(1 for graph in submessages(data, 0, len(data), GRAPH) for _ in submessages(data, *graph, NODE))


def count_nodes(session: Any) -> int:
    """Of the main graph, before it is optimised. The weights are stepped over, not read."""
    try:
        if not session._model_path:
            return count_in(session._model_bytes) or UNKNOWN_NODES
        with (
            open(session._model_path, "rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
        ):
            return count_in(data) or UNKNOWN_NODES
    except (OSError, ValueError, IndexError):
        return UNKNOWN_NODES
