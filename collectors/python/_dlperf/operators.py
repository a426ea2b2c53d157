"""Records operators through the NVTX mode of PyTorch's profiler, until the program starts its own."""

from __future__ import annotations

import atexit
import sys
from contextlib import suppress
from typing import Any

from . import LEVEL, spool
from .patching import call_before
from .threads import ThreadState, this_thread

wanted = LEVEL == "operators"


def start(state: ThreadState) -> None:
    """The profiler belongs to a thread, and to the autograd threads that work for it."""
    if not wanted or state.operators is not None:
        return
    state.operators = False
    torch = sys.modules["torch"]
    if torch.autograd._profiler_enabled():
        return
    settings = torch._C._profiler
    config = settings.ProfilerConfig(
        settings.ProfilerState.NVTX, False, False, False, False, False, settings._ExperimentalConfig()
    )
    try:
        torch.autograd._enable_profiler(config, set())
        state.operators = True
    except RuntimeError:
        spool.note("no-operators", "--ops needs a build of PyTorch with CUDA, even to record on the CPU.")


def stop() -> None:
    global wanted
    wanted = False
    if this_thread.state.operators:
        this_thread.state.operators = False
        sys.modules["torch"].autograd._disable_profiler()


def stop_at_exit() -> None:
    """Or PyTorch would print a warning about a profiler left running."""
    with suppress(RuntimeError):
        stop()


def make_way(takes_cupti: bool) -> None:
    if takes_cupti:
        spool.note(
            "torch-profiler",
            "The program started torch.profiler, which slows it, takes CUPTI's records of GPU work for "
            "itself and ends --ops; turn it off, or open its own trace instead.",
        )
    elif wanted:
        spool.note("operators-ended", "--ops ended when the program started a PyTorch profiler of its own.")
    stop()


def install(torch: Any) -> None:
    call_before(torch.autograd.profiler, "_prepare_profiler", lambda: make_way(takes_cupti=True))
    call_before(torch.autograd.profiler, "_enable_profiler", lambda: make_way(takes_cupti=False))
    legacy = sys.modules.get("torch.autograd.profiler_legacy")
    call_before(legacy, "_enable_profiler_legacy", lambda: make_way(takes_cupti=False))
    if wanted:
        atexit.register(stop_at_exit)
    start(this_thread.state)
