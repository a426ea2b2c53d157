"""Installs the parts of the PyTorch hook."""

from __future__ import annotations

from typing import Any

from . import LEVEL, backward, modules, operators, steps


def install(torch: Any) -> None:
    if not hasattr(torch, "nn"):  # something else of that name
        return
    modules.install(torch)
    steps.install(torch)
    operators.install(torch)
    if LEVEL != "networks":
        backward.install(torch)
