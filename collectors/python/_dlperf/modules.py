"""Puts a range around each call of a module.

Module.__call__ is replaced, because PyTorch's global forward hooks cost more, make torch.compile warn, and
change what it traces. This is the hot path: tests/bench/torch_cost.py measures it.
"""

from __future__ import annotations

import functools
from typing import Any

from . import LEVEL, layers, operators, spool, steps
from .layers import Layer
from .spool import MODULES, pop, push
from .threads import NO_LAYER, ThreadState, this_thread

# Forward passes that no backward pass follows must not use up memory.
MOST_OWNERS = 1 << 17


def never() -> bool:
    return False


def install(torch: Any) -> None:
    original = torch.nn.Module.__call__
    compiler = getattr(torch, "compiler", None)
    is_compiling = getattr(compiler, "is_compiling", None) or getattr(torch._utils, "is_compiling", never)
    dynamo_is_tracing = getattr(compiler, "is_dynamo_compiling", is_compiling)
    jit_is_tracing = getattr(torch._C, "_get_tracing_state", never)
    is_grad_enabled = torch.is_grad_enabled
    next_node = getattr(torch._C._autograd, "_get_sequence_nr", int)
    backward_pass_id = getattr(torch._C, "_current_graph_task_id", lambda: -1)
    # The shape of a subclass may be symbolic, or cost a call of the program's own code.
    tensor, parameter = torch.Tensor, torch.nn.Parameter
    known = layers.known
    outermost_only = LEVEL == "networks"

    def begin_network(state: ThreadState, layer: Layer) -> None:
        state.recomputing = backward_pass_id() != -1
        state.network = layer.type
        if len(state.owners) > MOST_OWNERS:
            del state.sequence[1 : MOST_OWNERS // 2], state.owners[1 : MOST_OWNERS // 2]
        if not state.recomputing:
            operators.start(state)
            if is_grad_enabled():
                steps.training_forward_begins(state)

    def range_name(layer: Layer, module: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bytes:
        shapes = []
        for value in (*args, *kwargs.values()) if kwargs else args:
            if (type(value) is tensor or type(value) is parameter) and not value.is_nested:
                shapes.append(value.shape)
        key = tuple(shapes)
        return layer.names.get(key) or layer.describe(module, key, shapes)

    def enter(state: ThreadState, module: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Layer | None:
        """None if the call gets no range."""
        caller = state.layer
        if not spool.recording or (outermost_only if caller else state.loading):
            return None
        # A module that is being traced runs for the tracer's sake, and tracers see every use of a tensor.
        if is_compiling() or jit_is_tracing():
            return None
        layer = known.get(id(module)) or layers.discover(module, caller)
        if layer is caller and layers.wrapped(layer.watch[0]() if layer.watch else module) is not None:
            return None
        if caller is None:
            begin_network(state, layer)
        if layer.network is not state.network and not (state.recomputing and layer.network):
            layer.join(state.network)
        name = layer.backward if state.recomputing else range_name(layer, module, args, kwargs)
        if is_grad_enabled():
            state.sequence.append(next_node())
            state.owners.append(layer.backward)
        state.layer = state.last_entered = layer
        push(MODULES, name)
        return layer

    def leave(state: ThreadState, layer: Layer, caller: Layer | None) -> None:
        pop(MODULES)
        state.layer = caller
        if is_grad_enabled():
            state.sequence.append(next_node())
            state.owners.append(caller.backward if caller else NO_LAYER)
        elif layer.fuses and state.last_entered is layer and not outermost_only:
            spool.note(
                "fused-layers",
                "PyTorch ran TransformerEncoderLayer as one fused operator, so the layers inside it have no "
                "names; --ops shows its parts.",
            )

    @functools.wraps(original)
    def call(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        if dynamo_is_tracing():
            return original(self, *args, **kwargs)
        try:
            state = this_thread.state
            caller = state.layer
            layer = enter(state, self, args, kwargs)
        except Exception as error:
            spool.fault(error)
            layer = None
        if layer is None:
            return original(self, *args, **kwargs)
        try:
            return original(self, *args, **kwargs)
        finally:
            try:
                leave(state, layer, caller)
            except Exception as error:
                spool.fault(error)

    torch.nn.Module.__call__ = call
