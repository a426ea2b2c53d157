"""Trains a model that torch.compile's default backend has compiled."""

import torch
from torch import nn

torch.manual_seed(0)
model = nn.Sequential(nn.Linear(4, 4), nn.GELU())
compiled = torch.compile(model, fullgraph=True)
for _ in range(3):
    output = compiled(torch.ones(2, 4))
    output.sum().backward()
print(dict(torch._dynamo.utils.counters["stats"]))
