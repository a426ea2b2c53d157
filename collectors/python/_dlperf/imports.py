"""Waits for the program to import a module. Every Python process loads this, so it imports little."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

_waiting: dict[str, str] = {}


def after_import(name: str, hook: str) -> None:
    """Once the module `name` has been imported, imports `hook` and passes the module to its install()."""
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)
    _waiting[name] = hook
    if name in sys.modules:  # by a .pth file
        _install(name)


def _install(name: str) -> None:
    hook = _waiting.pop(name, None)
    try:
        from . import spool
    except Exception:  # no ctypes, or no collector: there is no way to say so
        return
    try:
        if hook and spool.recording:
            __import__(hook)
            sys.modules[hook].install(sys.modules[name])
    except Exception as error:
        spool.fault(error)


class _Loader:
    """Stands in for a module's loader until it is executed, and leaves no trace on the module."""

    def __init__(self, spec: ModuleSpec) -> None:
        self._spec = spec
        self._loader: Any = spec.loader

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_loader"), name)

    def exec_module(self, module: ModuleType) -> None:
        self._spec.loader = module.__loader__ = self._loader
        self._loader.exec_module(module)
        _install(self._spec.name)


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name not in _waiting:
            return None
        for finder in sys.meta_path[sys.meta_path.index(_Finder) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None:
                if hasattr(spec.loader, "exec_module"):
                    spec.loader = _Loader(spec)  # type: ignore[assignment]
                return spec
        return None

    @staticmethod
    def invalidate_caches() -> None:
        pass
