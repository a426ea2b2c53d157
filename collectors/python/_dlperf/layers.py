"""Gives modules their paths and range names. Nothing is stored on them, so they pickle as ever."""

from __future__ import annotations

import sys
import weakref
from types import FrameType
from typing import Any

from . import spool
from .wrappers import class_name, flattened_parameters, is_flat, wrapped

MOST_NAMES = 64  # of one layer, so that ever-changing shapes cost no memory


class Layer:
    __slots__ = (
        "backward",
        "flattened",
        "fuses",
        "names",
        "network",
        "parameters",
        "path",
        "strangers",
        "type",
        "watch",
    )

    def __init__(self, module: Any, path: str) -> None:
        self.type = type_of(module)
        self.path = path  # empty for a root
        self.parameters: int | None = None
        self.flattened: dict[str, tuple[Any, int]] = {}  # its parameters that FSDP holds: key and size
        self.names: dict[Any, bytes] = {}  # by input shapes
        self.network = ""  # the one that `backward` names
        self.backward = b""
        self.fuses = self.type == "TransformerEncoderLayer"
        self.strangers: dict[type, Layer] = {}  # modules that it calls but does not hold, by class
        self.watch: list[Any] = []  # weak references to its module, after any wrappers around that

    def join(self, network: str) -> None:
        self.network = network
        self.backward = spool.encode(f"backward:{self.type}:{self.path or self.type}, network = {network}")

    def describe(self, module: Any, key: Any, shapes: Any) -> bytes:
        if self.parameters is None:
            self.parameters = count_parameters(module)
            explain_hidden_layers(module)
        name = f"module:{self.type}:{self.path or self.type}"
        if shapes:
            name += ", input = " + " ".join([f"[{','.join(map(str, shape))}]" for shape in shapes])
        if self.parameters is None:
            return spool.encode(name)
        if len(self.names) >= MOST_NAMES:
            self.names.clear()
        encoded = self.names[key] = spool.encode(f"{name}, parameters = {self.parameters}")
        return encoded


# By the id of the module, since modules may be unhashable, and must not be kept alive.
known: dict[int, Layer] = {}


def children(module: Any) -> list[tuple[str, Any]]:
    held = module.__dict__.get("_modules")
    return [(name, child) for name, child in list(held.items()) if child is not None] if held else []


def type_of(module: Any) -> str:
    inner = wrapped(module)
    if inner is not None:
        return type_of(inner)
    if is_script(module):
        return str(module.original_name)
    return class_name(module)


def is_script(module: Any) -> bool:
    return isinstance(module, getattr(sys.modules.get("torch.jit"), "ScriptModule", ()))


def count_parameters(module: Any) -> int | None:
    """With those of its submodules, each once. None while a lazy module has yet to make its own."""
    unmade = sys.modules["torch"].nn.parameter.UninitializedParameter
    sizes: dict[Any, int] = {}
    seen, pending = {id(module)}, [module]
    while pending:
        holder = pending.pop()
        flattened = known[id(holder)].flattened if id(holder) in known else {}
        sizes.update(flattened.values())
        for name, parameter in list(holder._parameters.items()):
            if isinstance(parameter, unmade):
                return None
            if parameter is not None and name not in flattened and not is_flat(parameter):
                sizes[id(parameter)] = int(parameter.numel())
        for _, child in children(holder):
            if id(child) not in seen:
                seen.add(id(child))
                pending.append(child)
    return sum(sizes.values())


def explain_hidden_layers(module: Any) -> None:
    if is_script(module):
        spool.note(
            "torchscript-layers",
            f"The layers inside TorchScript modules, such as {type_of(module)}, run outside Python and have "
            "no names; --ops shows their operators.",
        )


def explain_fusion() -> None:
    spool.note(
        "fused-layers",
        "PyTorch ran TransformerEncoderLayer as one fused operator, so the layers inside it have no names; "
        "--ops shows its parts.",
    )


def register(module: Any, path: str, seen: set[int]) -> Layer:
    """Names a module and all that it holds. One that is held twice keeps its first path."""
    layer, flattened = Layer(module, path), []
    while module is not None:
        key = id(module)
        seen.add(key)
        known[key] = layer
        layer.watch.append(weakref.ref(module, lambda _, key=key, pop=known.pop: pop(key, None)))  # type: ignore[misc]
        flattened += list(flattened_parameters(module))
        holder, module = module, wrapped(module)
    for name, child in [] if is_script(holder) else children(holder):
        if id(child) not in seen:
            register(child, f"{path}.{name}" if path else name, seen)
    for owner, name, tie, size in flattened:
        if id(owner) in known:
            known[id(owner)].flattened[name] = (tie, size)
    return layer


def register_bypassed(frame: FrameType) -> None:
    """In model.forward(x) the model is never called, but its layers can still have their paths."""
    model = frame.f_locals.get("self") if "forward" in frame.f_code.co_name else None
    if isinstance(model, sys.modules["torch"].nn.Module) and id(model) not in known:
        register(model, "", set())
        spool.note(
            "forward-called-directly",
            f"The program calls {type_of(model)}.forward itself, so each of that module's layers counts as a "
            "network; call model(x) instead of model.forward(x).",
        )


def discover(module: Any, caller: Layer | None, calling_frame: FrameType) -> Layer:
    """The layer of a module that is called for the first time."""
    if caller is None:
        register_bypassed(calling_frame)
        return known.get(id(module)) or register(module, "", set())
    prefix = caller.path + "." if caller.path else ""
    holder = caller.watch[-1]() if caller.watch else None
    for name, child in children(holder) if holder is not None else []:
        if id(child) not in known:  # added since its holder was registered
            register(child, prefix + name, set(known))
        else:
            for index, item in children(child):  # or to a list that it holds
                if id(item) not in known:
                    register(item, f"{prefix}{name}.{index}", set(known))
    if id(module) in known:
        return known[id(module)]
    # It has no path, as in nn.Softmax()(x), so it goes by its class.
    path = f"{prefix}({type_of(module)})"
    if children(module):
        return register(module, path, set(known))
    if type(module) not in caller.strangers:
        caller.strangers[type(module)] = Layer(module, path)
    return caller.strangers[type(module)]
