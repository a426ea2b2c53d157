"""What the PyTorch hook keeps for each thread."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .layers import Layer


class ThreadState:
    def __init__(self) -> None:
        self.layer: Layer | None = None  # the innermost one running
        self.last_entered: Layer | None = None
        # The class of the outermost one, or None if a backward pass called that, to recompute a checkpoint.
        self.network: str | None = None
        # Autograd numbers a thread's nodes as it makes them. Those from sequence[i] on belong to owners[i].
        self.sequence = [0]
        self.owners = [NO_LAYER]
        self.annotations: list[int] = []  # the ids of the open record_function objects
        self.loading = 0  # data loaders that are fetching; their transforms are modules, but not networks
        self.in_iteration = False
        self.has_trained = False  # a network has run with gradients since the last optimizer step
        self.operators: bool | None = None  # whether they are being recorded; None until that is tried


class _Local(threading.local):
    def __init__(self) -> None:
        self.state = ThreadState()


NO_LAYER = b"backward:"
this_thread = _Local()
