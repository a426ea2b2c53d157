"""Records torch.profiler.record_function, and finds the iterations of a training loop.

PyTorch annotates its own optimizer steps and data loaders that way, so they get the names that they have in
its profiler's traces. An iteration ends with an optimizer's step, and the next begins there.
"""

from __future__ import annotations

import functools
import sys
from typing import Any

from . import spool
from .spool import ANNOTATIONS
from .threads import ThreadState, this_thread

STEP = "Optimizer.step#"
LOADER = "enumerate(DataLoader)#"
# Steps of other optimizers after which the one that ended iterations is taken to have retired.
PATIENCE = 16


class Leader:
    """Of several optimizers, as in a GAN, one ends the iterations: the first to step, while it keeps on."""

    def __init__(self) -> None:
        self.optimizer: int | None = None
        self.missed = 0

    def is_or_becomes(self, optimizer: int) -> bool:
        self.missed += 1
        if self.optimizer in (None, optimizer) or self.missed > PATIENCE:
            self.optimizer, self.missed = optimizer, 0
        return self.optimizer == optimizer


leader = Leader()


def begin_iteration(state: ThreadState) -> None:
    if not state.in_iteration:
        state.in_iteration = True
        spool.begin_iteration()


def training_forward_begins(state: ThreadState) -> None:
    state.has_trained = True
    begin_iteration(state)


def enter(state: ThreadState, annotation: Any) -> None:
    if annotation.name.startswith(LOADER):
        state.loading += 1
        begin_iteration(state)
    if not state.operators:  # which include annotations
        state.annotations.append(id(annotation))
        spool.push(ANNOTATIONS, spool.encode(annotation.name))


def leave(state: ThreadState, annotation: Any, error: Any, caller: Any) -> None:
    if id(annotation) in state.annotations:  # or it began on another thread
        state.annotations.remove(id(annotation))
        spool.pop(ANNOTATIONS)
    if annotation.name.startswith(STEP) and error is None:
        optimizer = caller.f_locals.get("self")
        # An optimizer inside another's step is a part of that step.
        if not is_inside_step(caller) and leader.is_or_becomes(id(optimizer)):
            state.has_trained, state.in_iteration = False, True
            spool.end_iteration()
    elif annotation.name.startswith(LOADER):
        state.loading -= 1
        if error is StopIteration and not state.has_trained:
            state.in_iteration = False  # what comes between epochs, such as validation, is in no iteration


def is_inside_step(step: Any) -> bool:
    frame = step.f_back
    while frame and frame.f_code is not step.f_code:
        frame = frame.f_back
    return frame is not None


def install(torch: Any) -> None:
    record_function = torch.autograd.profiler.record_function
    original_enter, original_exit = record_function.__enter__, record_function.__exit__
    is_compiling = getattr(getattr(torch, "compiler", None), "is_compiling", bool)

    # TorchScript compiles this class from its source, which it finds through functools.wraps.
    @functools.wraps(original_enter)
    def on_enter(self: Any) -> Any:
        if not is_compiling() and spool.recording:
            try:
                enter(this_thread.state, self)
            except Exception as error:
                spool.fault(error)
        return original_enter(self)

    @functools.wraps(original_exit)
    def on_exit(self: Any, exc_type: Any, exc_value: Any, traceback: Any) -> Any:
        result = original_exit(self, exc_type, exc_value, traceback)
        if not is_compiling() and (spool.recording or this_thread.state.annotations):
            try:
                leave(this_thread.state, self, exc_type, sys._getframe(1))
            except Exception as error:
                spool.fault(error)
        return result

    record_function.__enter__, record_function.__exit__ = on_enter, on_exit
