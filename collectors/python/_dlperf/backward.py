"""Credits backward work to its forward layer.

A node's sequence number says which module made it. The engine runs nodes from the highest number down, so
just before a backward pass the first of each run of nodes of one layer gets a hook. The hooks are the
collector's own C functions, run on whichever thread the engine uses, and leave the gradients alone.
"""

from __future__ import annotations

import functools
import sys
from bisect import bisect_right
from operator import itemgetter
from typing import Any

from . import spool
from .spool import ANNOTATIONS
from .threads import this_thread

# The number of the nodes that add to .grad, which run as soon as they can.
ACCUMULATION = 2**64 - 1
# The nodes after these may be on another device, and so on another thread.
COPIES = {"ToCopyBackward0", "CopyBackwards", "ScatterBackward", "GatherBackward", "BroadcastBackward"}

begin_backward, end_backward = spool.builtin("begin_backward"), spool.builtin("end_backward")


def graph_of(outputs: Any) -> list[tuple[int, bool, Any]]:
    """Each node with its number and whether an accumulation follows it, in the order in which they run."""
    roots = [getattr(output, "grad_fn", None) or getattr(output, "node", None) for output in outputs]
    numbers = {root: root._sequence_nr() for root in roots if root is not None}
    pending = [root for root in numbers if numbers[root] != ACCUMULATION]
    nodes = []
    while pending:
        node, accumulates = pending.pop(), False
        for following, _ in node.next_functions:
            if following is None:
                continue
            number = numbers.get(following)
            if number is None:
                number = numbers[following] = following._sequence_nr()
                if number != ACCUMULATION:
                    pending.append(following)
            if number == ACCUMULATION:
                accumulates = True
        nodes.append((numbers[node], accumulates, node))
    nodes.sort(key=itemgetter(0), reverse=True)
    return nodes


def add_hooks(outputs: Any, skips_nodes: bool, handles: list[Any]) -> None:
    state = this_thread.state
    nodes = graph_of(outputs)
    owners = [state.owners[bisect_right(state.sequence, number) - 1] for number, _, _ in nodes]
    # Distributed training reduces whole buckets of gradients from an accumulation, which is no layer's work.
    distributed = sys.modules["torch"].distributed
    reduces = distributed.is_available() and distributed.is_initialized()
    current = None
    for (_, accumulates, node), owner in zip(nodes, owners):
        if owner is not current:
            handles.append(node.register_prehook(functools.partial(begin_backward, owner)))
            current = owner
        if skips_nodes or node is nodes[-1][2] or (reduces if accumulates else type(node).__name__ in COPIES):
            handles.append(node.register_hook(end_backward))
            current = None


def is_compiled() -> bool:
    """Compiled autograd would trace the hooks."""
    return bool(
        getattr(sys.modules.get("torch._dynamo.compiled_autograd"), "compiled_autograd_enabled", False)
    )


def install(torch: Any) -> None:
    original = getattr(torch.autograd, "_engine_run_backward", None)
    if original is None:
        spool.note("backward-unnamed", "Backward work is credited to layers only from PyTorch 2.3 on.")
        return
    is_compiling = torch.compiler.is_compiling

    @functools.wraps(original)
    def run_backward(outputs: Any, *args: Any, **kwargs: Any) -> Any:
        if is_compiling() or not spool.recording or not spool.window_is_open():
            return original(outputs, *args, **kwargs)
        end_backward()  # of the node that runs this pass, as a re-entrant checkpoint does
        handles: list[Any] = []
        try:
            _, keeps_graph, _, inputs = args[:4]
            if not is_compiled():
                add_hooks(outputs, bool(inputs), handles)
            if not keeps_graph:
                handles.clear()
        except Exception as error:
            spool.fault(error)
        try:
            end_backward()  # of a node that starts a pass of its own, which its range must not cross
            spool.push(ANNOTATIONS, b"torch.autograd.backward")
            return original(outputs, *args, **kwargs)
        finally:
            end_backward()  # of a node that raised
            spool.pop(ANNOTATIONS)
            for handle in handles:
                handle.remove()

    torch.autograd._engine_run_backward = run_backward
