"""Records operators for --ops, through the NVTX mode of PyTorch's profiler, and makes way for the program's own."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from typing import Any

from . import LEVEL, spool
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


def make_way(takes_cupti: bool) -> None:
    global wanted
    state = this_thread.state
    if takes_cupti:
        spool.note(
            "torch-profiler",
            "The program started torch.profiler, which slows it, takes CUPTI's records of GPU work for "
            "itself and ends --ops; turn it off, or open its own trace instead.",
        )
    elif wanted:
        spool.note("operators-ended", "--ops ended when the program started a PyTorch profiler of its own.")
    wanted = False
    if state.operators:
        state.operators = False
        sys.modules["torch"].autograd._disable_profiler()


def watch(module: Any, name: str, takes_cupti: bool) -> None:
    original: Callable[..., Any] | None = getattr(module, name, None)
    if original is None:
        return

    def watched(*args: Any, **kwargs: Any) -> Any:
        try:
            make_way(takes_cupti)
        except Exception as error:
            spool.fault(error)
        return original(*args, **kwargs)

    setattr(module, name, functools.update_wrapper(watched, original))


def install(torch: Any) -> None:
    watch(torch.autograd.profiler, "_prepare_profiler", takes_cupti=True)
    watch(torch.autograd.profiler, "_enable_profiler", takes_cupti=False)
    watch(sys.modules.get("torch.autograd.profiler_legacy"), "_enable_profiler_legacy", takes_cupti=False)
    start(this_thread.state)
