"""Keeps torch.compile from taking the hook's functions for a part of the model."""

from __future__ import annotations

import sys
from types import CodeType, FunctionType
from typing import Any

from . import spool


def code_in(value: Any) -> list[CodeType]:
    """That of a function or class, with all that is nested in it."""
    if isinstance(value, type):
        return [
            code
            for member in vars(value).values()
            if isinstance(member, FunctionType)
            for code in code_in(member)
        ]
    if isinstance(value, FunctionType):
        return code_in(value.__code__)
    if isinstance(value, CodeType):
        return [value, *(code for constant in value.co_consts for code in code_in(constant))]
    return []


def explain(*_: Any) -> None:
    spool.note(
        "compiled-layers",
        "torch.compile fuses the layers that it compiles, so they have no names; --ops shows what runs in "
        "their place, and TORCHDYNAMO_DISABLE=1 runs them uncompiled.",
    )


def install(dynamo: Any) -> None:
    for name, module in list(sys.modules.items()):
        if name.startswith("_dlperf."):
            for value in list(vars(module).values()):
                if isinstance(value, (type, FunctionType)) and value.__module__ == name:
                    for code in code_in(value):
                        dynamo.eval_frame.skip_code(code)
    # Unlike a compile callback, this outlasts torch.compiler.reset().
    if hasattr(dynamo.convert_frame, "register_bytecode_hook"):
        dynamo.convert_frame.register_bytecode_hook(explain)
