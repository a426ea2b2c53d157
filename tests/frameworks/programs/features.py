"""Uses the parts of PyTorch that a hook could disturb, and prints all that they give."""

import copy
import gc
import hashlib
import io
import pickle
import threading
import warnings
import weakref

import torch
from torch import nn
from torch.utils.checkpoint import checkpoint
from torch.utils.data import DataLoader

warnings.filterwarnings("ignore", message=".*deprecated.*")
warnings.filterwarnings("ignore", category=FutureWarning)
torch.manual_seed(0)
X = torch.randn(2, 4)


def show(name, *tensors):
    print(name, hashlib.sha256(b"".join(t.detach().numpy().tobytes() for t in tensors)).hexdigest())


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.act, self.second = nn.Linear(4, 8), nn.ReLU(), nn.Linear(8, 4)

    def forward(self, x):
        return self.second(self.act(self.first(x)))


def block(name):
    """Each case is a network of its own in the profile."""
    return type(name, (Block,), {})()


class Broken(Block):
    def forward(self, x):
        x = self.first(x)
        torch._dynamo.graph_break()
        with torch.profiler.record_function("in compiled code"):
            return self.second(self.act(x))


def compiling():
    def backend(graph, _):
        print(
            "graph", [(node.op, getattr(node.target, "__name__", node.target)) for node in graph.graph.nodes]
        )
        return graph.forward

    whole = torch.compile(block("Compiled"), backend=backend, fullgraph=True)
    show("fullgraph", whole(X), whole(X), whole(X))
    show("graph break", torch.compile(Broken(), backend=backend)(X))
    show("built in", torch.compile(nn.Linear(4, 4), backend=backend, fullgraph=True)(X))
    hooked = block("Hooked")
    hooked.first.register_forward_hook(lambda module, inputs, output: output * 2)
    show("function", torch.compile(lambda x: hooked(x) + 1, backend=backend, fullgraph=True)(X))
    partly = block("PartlyCompiled")
    partly.second = torch.compile(partly.second, backend=backend)
    show("partly", partly(X))

    trained = block("InPlace")
    trained.compile(backend="aot_eager", fullgraph=True)
    trained(X).sum().backward()
    torch.compile(torch.optim.SGD(trained.parameters(), lr=0.1).step, backend=backend)()
    show("trained", trained.first.weight)
    print(dict(torch._dynamo.utils.counters["stats"]))


class Annotated(Block):
    def forward(self, x):
        with torch.autograd.profiler.record_function("in a script"):
            return self.first(x)


def tracing():
    for strict in (False, True):
        program = torch.export.export(block("Exported"), (X,), strict=strict)
        print(
            program.graph,
            [list(node.meta.get("nn_module_stack", {}).values()) for node in program.graph.nodes],
        )
    print(torch.fx.symbolic_trace(block("Symbolic")).code)
    traced = torch.jit._trace.trace(block("Traced"), X, check_trace=False)
    scripted = torch.jit._script.script(Annotated())
    print(traced.code, scripted.code)
    show("scripts", traced(X), scripted(X))


def pickling():
    model = Block()
    model(X)
    print(sorted(vars(model)), len(pickle.dumps(model)))
    print(pickle.loads(pickle.dumps(nn.Module.__call__)) is nn.Module.__call__)
    file = io.BytesIO()
    torch.save(model, file)
    file.seek(0)
    show("copies", torch.load(file, weights_only=False)(X), copy.deepcopy(model)(X))
    alive = weakref.ref(model)
    gc.disable()
    del model
    print("freed at once", alive() is None)
    gc.enable()


def raising():
    model = block("Raising")
    try:
        model(torch.ones(3))
    except RuntimeError as error:
        print(error)
    loss = model(X)
    loss.register_hook(lambda _: 1 / 0)
    try:
        loss.sum().backward()
    except ZeroDivisionError as error:
        print(error)


def threading_():
    model, results = block("Threaded"), {}
    together = threading.Barrier(3)

    def meet(*_):
        together.wait()

    model.act.register_forward_pre_hook(meet)
    threads = [threading.Thread(target=lambda i=i: results.update({i: model(X * i)})) for i in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    show("threads", *(results[i] for i in range(3)))


def loading():
    transform = block("InWorker").requires_grad_(False)
    collate = lambda rows: transform(torch.stack(rows))  # noqa: E731
    show("workers", *DataLoader(X, num_workers=1, collate_fn=collate, multiprocessing_context="fork"))
    show("no workers", *DataLoader(X, collate_fn=collate))


class Odd(nn.Module):
    __hash__ = None

    def __init__(self):
        super().__init__()
        self.lazy = nn.LazyLinear(3)
        self.more = nn.ModuleList()

    def forward(self, *, module):
        for layer in self.more:
            module = layer(module)
        return nn.Softmax(dim=1)(self.lazy(module))


class Checkpointed(Block):
    def forward(self, x):
        x = checkpoint(self.first, x, use_reentrant=True)
        return checkpoint(self.second, x, use_reentrant=False)


def oddities():
    model = Odd()
    model(module=X)
    model.more.append(nn.Tanh())
    show("odd", model(module=X))
    show("direct", block("Direct").forward(X))
    show("nested", *block("Nested")(torch.nested.nested_tensor([X, X[:1]])).unbind())
    show("vmap", torch.func.vmap(torch.func.grad(lambda x, model=block("Mapped"): model(x).sum()))(X))  # noqa: B008

    model, x = Checkpointed(), X.clone().requires_grad_()
    model(x).sum().backward()
    show("checkpoint", x.grad, model.first.weight.grad)
    loss = block("Twice")(x).square().sum()
    (slope,) = torch.autograd.grad(loss, x, create_graph=True)
    (slope.sum() + loss).backward()
    show("second order", x.grad)
    with torch.no_grad():
        show("fused", nn.TransformerEncoderLayer(4, 2, 8, batch_first=True).eval()(X[None]))


with warnings.catch_warnings():
    warnings.filterwarnings("ignore", message=".*(nested tensors|worker processes|fork).*")
    for case in (loading, pickling, raising, threading_, oddities, tracing, compiling):
        case()
