"""Sees through what compiling, checkpointing and distributed training put around a model."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

# Classes that only wrap a model, and where they keep it. They take its place and its name.
WRAPPERS = {
    "OptimizedModule": "_orig_mod",
    "DistributedDataParallel": "module",
    "DataParallel": "module",
    "FullyShardedDataParallel": "_fsdp_wrapped_module",
    "CheckpointWrapper": "_checkpoint_wrapped_module",
    "OffloadWrapper": "_checkpoint_wrapped_module",
}
# fully_shard and replicate turn a module of class Net into one of a subclass such as FSDPNet.
PREFIXES = ("FSDP", "DDP", "Replicate")


def class_name(module: Any) -> str:
    kind = type(module)
    while len(kind.__bases__) == 2 and kind.__name__ in [p + kind.__bases__[1].__name__ for p in PREFIXES]:
        kind = kind.__bases__[1]
    return kind.__name__


def wrapped(module: Any) -> Any:
    """The model inside a wrapper, or None."""
    attribute = WRAPPERS.get(class_name(module))
    return attribute and module.__dict__.get("_modules", {}).get(attribute)


def is_flat(parameter: Any) -> bool:
    return hasattr(parameter, "_param_infos")


def flattened_parameters(module: Any) -> Iterator[tuple[Any, str, Any, int]]:
    """FullyShardedDataParallel takes parameters from their modules and keeps a shard of them all.

    Yields each one's module, its name there, a key that tied parameters share, and its whole size.
    """
    flat: Any = getattr(module.__dict__.get("_handle"), "flat_param", None)
    if not is_flat(flat):
        return
    sizes = {}
    for (name, holder, _), size in zip(flat._param_infos, flat._numels):
        sizes[id(holder), name] = size
        yield holder, name, (id(holder), name), size
    for name, holder, _, first_name, first_holder, _ in flat._shared_param_infos:
        key = (id(first_holder), first_name)
        yield holder, name, key, sizes[key]
