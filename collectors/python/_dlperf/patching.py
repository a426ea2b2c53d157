from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from . import spool


def call_before(module: Any, name: str, action: Callable[[], None]) -> None:
    """Puts `action` ahead of each call of the module's function, if this version has one of that name."""
    original: Callable[..., Any] | None = getattr(module, name, None)
    if original is None:
        return

    @functools.wraps(original)
    def patched(*args: Any, **kwargs: Any) -> Any:
        try:
            action()
        except Exception as error:
            spool.fault(error)
        return original(*args, **kwargs)

    setattr(module, name, patched)
