"""The collector's functions; see ../bridge.c."""

from __future__ import annotations

import ctypes
import os
import traceback
from collections.abc import Callable

# PythonDomain in dlperf/spool_python.h. Each has its own stack of ranges in each thread.
MODULES, ANNOTATIONS, BACKWARD, STEPS, ONNX_RUNTIME = range(5)

_collector_folder = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
# A PyDLL keeps the GIL, so a call is cheap and never lets another thread in.
library = ctypes.PyDLL(os.path.join(_collector_folder, "libdlperf-collector.so"))


def _function(name: str, *types: type) -> ctypes._NamedFuncPointer:
    function = library["dlperf_python_" + name]
    function.restype = None
    if types:  # ints and bytes need none, and pass faster without
        function.argtypes = types
    return function


push = _function("push")
pop = _function("pop")
begin_iteration = _function("begin_iteration")
end_iteration = _function("end_iteration")
announce_node_file = _function("node_file", ctypes.c_char_p, ctypes.c_int64)
_note = _function("note")
window_is_open = library.dlperf_python_window_is_open

recording = bool(library.dlperf_python_start())
_noted: set[str] = set()


def builtin(name: str) -> Callable[..., None]:
    """A function of ../builtins.c."""
    make = library.dlperf_python_builtin
    make.argtypes, make.restype = (ctypes.c_char_p, ctypes.py_object), ctypes.py_object
    function: Callable[..., None] = make(name.encode(), None)
    return function


def encode(text: str) -> bytes:
    return text.encode("utf-8", "replace")


def note(kind: str, message: str) -> None:
    """Gives the profile an anomaly, once for each kind."""
    if kind not in _noted:
        _noted.add(kind)
        _note(encode(f"{kind} {message}"))


def is_from_signal_handler(error: Exception) -> bool:
    """A handler is called from whatever frame is running, and is given that frame."""
    interrupted: object = None
    step = error.__traceback__
    while step:
        for value in list(step.tb_frame.f_locals.values()) if interrupted else []:
            if value is interrupted or (type(value) is tuple and value and value[-1] is interrupted):
                return True
        interrupted, step = step.tb_frame, step.tb_next
    return False


def fault(error: Exception) -> None:
    """Stops the hook, unless the error is the program's own, such as a timeout's."""
    global recording
    if not isinstance(error, RecursionError) and is_from_signal_handler(error):
        raise error
    recording = False
    try:
        frame, line = list(traceback.walk_tb(error.__traceback__))[-1]
        place = f"{os.path.basename(frame.f_code.co_filename)}:{line}"
        note(
            "python-hook-failed",
            f"The Python hook stopped after {type(error).__name__} at {place} ({str(error)[:200]}), so later "
            "layers have no names. The program ran on; --no-python runs it without the hook.",
        )
    except Exception:  # such as a RecursionError again
        _note(b"python-hook-failed The Python hook stopped after an error, so later layers have no names.")
