"""Two epochs of two optimizers with validation, then torch.profiler, then a fault inside the hook."""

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

faulty = nn.Linear(1, 1)
faulty.bias = Uncountable(torch.ones(1))
print("ran on", [nn.Sequential(faulty)(torch.zeros(1)).item() for _ in range(3)])
