"""Makes each run of an ONNX Runtime session a predict function, and each node a layer.

Only the session's own profiler sees the nodes. Its file goes into the spool folder, where the importer
finds it.
"""

from __future__ import annotations

import functools
import itertools
import mmap
import os
import shutil
import sys
import time
import weakref
from collections.abc import Callable
from typing import Any

from . import LEVEL, onnx_model, spool
from .spool import ONNX_RUNTIME

RUN_METHODS = ("run", "run_with_ort_values", "run_with_iobinding", "run_with_ortvaluevector")
# The profiler keeps each node call in memory, at over a kilobyte, until it ends.
NODE_CALLS_VARIABLE, NODE_CALLS = "DLPERF_ONNX_NODE_CALLS", 100_000
FOLDER = os.environ.get("DLPERF_SPOOL", "")


class NodeProfile:
    """The profiler of one session."""

    def __init__(self, session: Any, path: str, is_ours: bool) -> None:
        self.native, self.path, self.is_ours, self.pid = session._sess, path, is_ours, os.getpid()
        self.result = ""
        node_calls = int(os.environ.get(NODE_CALLS_VARIABLE, NODE_CALLS))
        self.most_runs = max(node_calls // onnx_model.count_nodes(session), 1)
        self.runs = itertools.count(1)
        self.finish = weakref.finalize(session, self.save)  # also at exit
        if "multiprocessing.util" in sys.modules:  # whose workers skip the exit handlers
            sys.modules["multiprocessing.util"].Finalize(None, self.finish, exitpriority=0)
        origin = on_monotonic_clock(session.get_profiling_start_time_ns())
        spool.announce_node_file(os.fsencode(os.path.basename(path)), origin)

    def save(self) -> None:
        native, self.native = self.native, None
        try:
            self.result = native.end_profiling() if self.pid == os.getpid() else ""
            if self.result:
                (os.rename if self.is_ours else shutil.copyfile)(self.result, self.path)
        except OSError:
            pass  # the importer reports the missing file
        except Exception as error:
            spool.fault(error)

    def run_begins(self) -> None:
        if self.is_ours and next(self.runs) == self.most_runs + 1:
            self.finish()
            spool.note(
                "onnx-node-limit",
                f"Nodes were recorded only in a session's first {self.most_runs} runs, as ONNX Runtime keeps "
                f"them in memory; for more, raise {NODE_CALLS_VARIABLE} from its default of {NODE_CALLS}.",
            )


names: weakref.WeakKeyDictionary[Any, bytes] = weakref.WeakKeyDictionary()
profiles: weakref.WeakKeyDictionary[Any, NodeProfile] = weakref.WeakKeyDictionary()


def on_monotonic_clock(profiler_ns: int) -> int:
    """The profiler's clock is the wall clock or the monotonic one, depending on its C++ library."""
    readings = [(time.monotonic_ns(), time.time_ns(), time.monotonic_ns()) for _ in range(5)]
    before, wall, after = min(readings, key=lambda reading: reading[2] - reading[0])
    is_wall_clock = abs(profiler_ns - wall) < abs(profiler_ns - after)
    return profiler_ns - wall + (before + after) // 2 if is_wall_clock else profiler_ns


def profiler_takes_cupti(runtime: Any, providers: Any) -> bool:
    """In builds that link CUPTI it does, and the collector would get no more GPU work."""
    library = os.path.join(os.path.dirname(runtime.__file__), "capi", "libonnxruntime_providers_cuda.so")
    if not os.path.exists(library) or (providers and "CUDAExecutionProvider" not in str(providers)):
        return False
    with open(library, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.find(b"libcupti.so", 0, 32 << 20) >= 0  # the dynamic strings come early


def turn_profiler_on(runtime: Any, session: Any, providers: Any, path: str) -> Callable[[], None] | None:
    """Returns what puts the program's options back, or None if they were left alone."""
    given = session._sess_options
    options = given or runtime.capi._pybind_state.get_default_session_options()
    enabled, prefix = options.enable_profiling, options.profile_file_prefix
    if enabled and not prefix.startswith(FOLDER):
        return None
    if profiler_takes_cupti(runtime, providers):
        spool.note(
            "onnx-nodes-unnamed",
            "This build of ONNX Runtime takes CUPTI for itself when it profiles nodes, so GPU work was "
            "recorded instead, and its layers are library calls and kernels.",
        )
        return None
    options.enable_profiling, options.profile_file_prefix = True, path
    session._sess_options = options

    def restore() -> None:
        options.enable_profiling, options.profile_file_prefix = enabled, prefix
        if session._sess is None:
            session._sess_options = given

    return restore


def wrap_creation(runtime: Any, original: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(original)
    def create(self: Any, providers: Any, *args: Any, **kwargs: Any) -> Any:
        path, restore = os.path.join(FOLDER, f"nodes-{os.urandom(8).hex()}.json"), None
        try:
            if self in profiles:  # set_providers makes the session again
                profiles.pop(self).finish()
            if spool.recording:
                restore = turn_profiler_on(runtime, self, providers, path)
        except Exception as error:
            spool.fault(error)
        try:
            result = original(self, providers, *args, **kwargs)
        finally:
            if restore:
                restore()
        try:
            if spool.recording and self.get_session_options().enable_profiling:
                profiles[self] = NodeProfile(self, path, is_ours=restore is not None)
        except Exception as error:
            spool.fault(error)
        return result

    return create


def wrap_run(original: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(original)
    def run(self: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            if self not in names:
                names[self] = spool.encode("predict:" + onnx_model.name_of(self))
            if self in profiles:
                profiles[self].run_begins()
        except Exception as error:
            spool.fault(error)
        if not spool.recording:
            return original(self, *args, **kwargs)
        try:
            spool.push(ONNX_RUNTIME, names[self])
            return original(self, *args, **kwargs)
        finally:
            spool.pop(ONNX_RUNTIME)

    return run


def wrap_end_profiling(original: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(original)
    def end_profiling(self: Any) -> Any:
        profile = profiles.get(self)
        if profile is None:
            return original(self)
        if profile.is_ours:
            return ""  # as for any session that does not profile
        profiles.pop(self).finish()
        return profile.result

    return end_profiling


def install(runtime: Any) -> None:
    session = runtime.InferenceSession
    for name in RUN_METHODS:
        if hasattr(session, name):
            setattr(session, name, wrap_run(getattr(session, name)))
    if LEVEL != "networks":
        session._create_inference_session = wrap_creation(runtime, session._create_inference_session)
        session.end_profiling = wrap_end_profiling(session.end_profiling)
