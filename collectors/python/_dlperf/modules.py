"""Puts a range around each call of a module.

Module.__call__ is replaced, because PyTorch's global forward hooks cost more, make torch.compile warn, and
change what it traces. This is the hot path: tests/bench/torch_cost.py measures it.
"""

from __future__ import annotations

import functools
import sys
from typing import Any

from . import LEVEL, layers, operators, spool, steps
from .layers import Layer
from .threads import NO_LAYER, ThreadState, this_thread

# Forward passes that no backward pass follows must not use up memory.
MOST_OWNERS = 1 << 17


def never() -> bool:
    return False


def install(torch: Any) -> None:
    original = torch.nn.Module.__call__
    # Where the original does nothing else, taking its place saves time and adds no frame to the stack.
    only_dispatches = original.__code__.co_names == ("_compiled_call_impl", "_call_impl")
    compiler = getattr(torch, "compiler", None)
    is_compiling = getattr(compiler, "is_compiling", getattr(torch._utils, "is_compiling", never))
    dynamo_is_tracing = getattr(compiler, "is_dynamo_compiling", is_compiling)
    jit_is_tracing = getattr(torch._C, "_get_tracing_state", never)
    is_grad_enabled = torch.is_grad_enabled
    next_node = getattr(torch._C._autograd, "_get_sequence_nr", int)
    backward_pass_id = getattr(torch._C, "_current_graph_task_id", lambda: -1)
    # The shape of a subclass may be symbolic, or cost a call of the program's own code.
    tensor, parameter = torch.Tensor, torch.nn.Parameter
    known, begin_module, end_module = layers.known, spool.builtin("begin_module"), spool.builtin("end_module")
    outermost_only = LEVEL == "networks"

    def begin_network(state: ThreadState, layer: Layer) -> None:
        state.network = layer.type if backward_pass_id() == -1 else None
        if len(state.owners) > MOST_OWNERS:
            del state.sequence[1 : MOST_OWNERS // 2], state.owners[1 : MOST_OWNERS // 2]
        if state.network:
            operators.start(state)
            if is_grad_enabled():
                steps.training_forward_begins(state)

    def find_layer(state: ThreadState, module: Any) -> Layer | None:
        """Handles all but a known layer inside its usual network. None if the call gets no range."""
        caller = state.layer
        if not spool.recording or (outermost_only if caller else state.loading):
            return None
        # A module that is being traced runs for the tracer's sake, and tracers see every use of a tensor.
        if is_compiling() or jit_is_tracing():
            return None
        layer = known.get(id(module)) or layers.discover(module, caller, sys._getframe(2))
        if layer is caller and len(layer.watch) > 1:  # the model inside a wrapper
            return None
        if caller is None:
            begin_network(state, layer)
        if not layer.network or (state.network and layer.network is not state.network):
            layer.join(state.network or layer.type)
        return layer

    def range_name(layer: Layer, module: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bytes:
        shapes = []
        for value in (*args, *kwargs.values()) if kwargs else args:
            if (type(value) is tensor or type(value) is parameter) and not value.is_nested:
                shapes.append(value.shape)
        key = shapes[0] if len(shapes) == 1 else (None, *shapes)
        return layer.names.get(key) or layer.describe(module, key, shapes)

    @functools.wraps(original)
    def call(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        if dynamo_is_tracing():
            return original(self, *args, **kwargs)
        try:
            state = this_thread.state
            caller, layer = state.layer, known.get(id(self))
            if (
                not caller
                or not layer
                or layer is caller
                or layer.network is not state.network
                or outermost_only
            ):
                layer = find_layer(state, self)
            if layer and spool.recording:
                if not state.network:
                    name = layer.backward
                elif (
                    len(args) == 1 and not kwargs and type(first := args[0]) is tensor and not first.is_nested
                ):
                    name = layer.names.get(first.shape) or range_name(layer, self, args, kwargs)
                else:
                    name = range_name(layer, self, args, kwargs)
                if makes_nodes := is_grad_enabled():
                    state.sequence.append(next_node())
                    state.owners.append(layer.backward)
            else:
                layer = None
        except Exception as error:
            spool.fault(error)
            layer = None
        if layer is None:
            return original(self, *args, **kwargs)
        # A signal's handler, which may raise, runs only after a call or as a function starts. So the state
        # changes before the first call of each block.
        try:
            state.layer = state.last_entered = layer
            begin_module(name)
            if only_dispatches and self._compiled_call_impl is None:
                return self._call_impl(*args, **kwargs)
            return original(self, *args, **kwargs)
        finally:
            state.layer = caller
            end_module()
            if makes_nodes:
                state.sequence.append(next_node())
                state.owners.append(caller.backward if caller else NO_LAYER)
            elif layer.fuses and state.last_entered is layer and not outermost_only:
                layers.explain_fusion()

    call.__qualname__ = "Module.__call__"  # by which pickle and cloudpickle look it up
    torch.nn.Module.__call__ = call
