"""Small traces of training jobs. Times are microseconds."""

import random

from kineto import Trace

EPOCH = 1_700_000_000_000_000
AUTOGRAD = 2


def numbered(number, forward_thread=0):
    return {"Sequence number": number, "Fwd thread id": forward_thread}


def node(trace, name, start, number, kernel, kernel_us, forward_thread=1):
    """A backward node with an operator that launches one kernel, 1000 µs later."""
    more = numbered(number, forward_thread) | {"tid": AUTOGRAD}
    trace.operator(f"autograd::engine::evaluate_function: {name}", start, start + 20, **more)
    trace.operator(name, start + 1, start + 19, **more)
    trace.operator(f"aten::{kernel}", start + 2, start + 18, tid=AUTOGRAD, **{"Input Dims": [[9, 9]]})
    trace.launch(start + 5, kernel, start + 1000, start + 1000 + kernel_us, tid=AUTOGRAD)


def training_steps(count=1, modules=True):
    trace = Trace()
    for step in range(count):
        at, number = 2000 * step, 10 * step
        # The backward thread comes first in the file.
        node(trace, "ReluBackward0", at + 200, number + 1, "threshold_backward", 4)
        node(trace, "AddmmBackward0", at + 230, number, "mm", 20)
        trace.range(f"ProfilerStep#{step}", at, at + 400)
        trace.operator("aten::copy_", at + 1, at + 8, **numbered(number))
        trace.call("cudaMemcpyAsync", at + 2, at + 3).gpu("Memcpy HtoD", at + 900, at + 901, "gpu_memcpy")
        if modules:
            trace.module("Net_0", at + 10, at + 100)
            trace.module("Linear_0", at + 20, at + 50).module("ReLU_0", at + 60, at + 90)
        trace.operator("aten::addmm", at + 21, at + 40, **numbered(number), **{"Input Dims": [[4, 8]]})
        trace.launch(at + 25, "gemm", at + 1000, at + 1010)
        # This one makes no node, so the next operator shows the same number.
        trace.operator("aten::add_", at + 41, at + 45, **numbered(number + 1))
        trace.operator("aten::relu", at + 61, at + 80, **numbered(number + 1))
        trace.launch(at + 65, "relu", at + 1010, at + 1012)
        trace.range("Optimizer.step#SGD.step", at + 300, at + 350)
        trace.operator("aten::_foreach_add_", at + 310, at + 330, **numbered(number + 2))
        trace.launch(at + 315, "multi_tensor_apply_kernel", at + 1300, at + 1303)
    return trace


def rank_trace(rank, ahead=0, first_step=0, host=None, collective="ncclAllReduce", unevenness=300):
    """Rank 1 computes 100 µs longer in each step, and both leave its collective within 1 µs."""
    trace = Trace(distributedInfo={"rank": rank}, **({"host_name": host} if host else {}))
    for step in range(first_step, first_step + 8):
        at = EPOCH + ahead + 1000 * step + random.Random(step).randrange(unevenness)
        computed, end = at + 110 + 100 * rank, at + 400 + rank * (step % 2)
        trace.range(f"ProfilerStep#{step}", at, at + 500 + rank).launch(at + 1, "gemm", at + 10, computed)
        if collective.startswith("gloo"):
            trace.range(collective, computed, end, tid=2)
        else:
            trace.launch(at + 3, collective, computed, end)
    return trace
