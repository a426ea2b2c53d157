"""Two epochs of two optimizers with validation, then torch.profiler, then signals and a fault in the hook."""

import signal

import torch
from torch import nn
from torch.utils.data import DataLoader


class Conv1D(nn.Module):
    """A matrix product, as in Hugging Face's GPT-2."""

    def __init__(self):
        super().__init__()
        self.weight = nn.Parameter(torch.ones(4, 4))

    def forward(self, x):
        return x @ self.weight


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.project, self.conv, self.squash = Conv1D(), nn.Conv1d(2, 2, 1), nn.Sigmoid()

    def forward(self, x):
        return self.squash(self.conv(self.project(x))).exp()


class Uncountable(nn.Parameter):
    def numel(self):
        raise ValueError("no count")


class Alarming(nn.Parameter):
    """Only the hook counts parameters, so the signal comes while it runs."""

    def numel(self):
        signal.raise_signal(signal.SIGALRM)


def time_out(number, frame):
    raise TimeoutError


def give_up(*_):
    raise RuntimeError


model = Net()
optimizers = [torch.optim.SGD(part.parameters(), lr=0.01) for part in (model.project, model.conv)]
loader = DataLoader(torch.ones(3, 2, 4))
for _ in range(2):
    for batch in loader:
        model(batch).sum().backward()
        for optimizer in optimizers:
            optimizer.step()
    with torch.no_grad(), torch.profiler.record_function("validation"):
        for batch in loader:
            model(batch)

with torch.profiler.profile() as profiler:
    torch.ones(2).neg()
print("profiled", "aten::neg" in {event.name for event in profiler.events()})

for handler in (time_out, give_up):
    signal.signal(signal.SIGALRM, handler)
    alarming = nn.Linear(1, 1)
    alarming.bias = Alarming(torch.ones(1))
    try:
        alarming(torch.zeros(1))
    except (TimeoutError, RuntimeError) as error:
        print("caught", type(error).__name__)

faulty = nn.Linear(1, 1)
faulty.bias = Uncountable(torch.ones(1))
print("ran on", [nn.Sequential(faulty)(torch.zeros(1)).item() for _ in range(3)])
