"""Installs the parts of the PyTorch hook."""

from __future__ import annotations

import sys
from typing import Any

from . import LEVEL, backward, modules, operators, spool, steps
from .patching import call_before


def leave_worker_alone() -> None:
    """A loader's worker runs no network, and ends in a way that would mark the profile as incomplete."""
    spool.recording = False
    operators.stop()


def install(torch: Any) -> None:
    if not hasattr(torch, "nn"):  # something else of that name
        return
    modules.install(torch)
    steps.install(torch)
    operators.install(torch)
    call_before(sys.modules.get("torch.utils.data._utils.worker"), "_worker_loop", leave_worker_alone)
    if LEVEL != "networks":
        backward.install(torch)
