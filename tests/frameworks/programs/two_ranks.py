"""Three steps of each kind of data-parallel training, with a checkpointed block and a tied weight."""

import torch
from torch import nn
from torch.distributed.algorithms._checkpoint.checkpoint_wrapper import checkpoint_wrapper
from torch.distributed.fsdp import FullyShardedDataParallel, fully_shard
from torch.distributed.fsdp.wrap import ModuleWrapPolicy


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.linear = nn.Linear(4, 4)

    def forward(self, x):
        return self.linear(x).tanh()


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.block, self.head = nn.Linear(4, 4), checkpoint_wrapper(Block()), nn.Linear(4, 4)
        self.head.weight = self.first.weight

    def forward(self, x):
        return self.head(self.block(self.first(x)))


def sharded(model):
    mesh = torch.distributed.device_mesh.init_device_mesh("cpu", (2,))
    fully_shard(model.block, mesh=mesh)
    return fully_shard(model, mesh=mesh)


def flat(model, **options):
    policy = ModuleWrapPolicy([Block])
    return FullyShardedDataParallel(model, device_id=torch.device("cpu"), auto_wrap_policy=policy, **options)


def train(name, wrap):
    model = wrap(type(name, (Net,), {})())
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    for _ in range(3):
        model(torch.ones(2, 4)).sum().backward()
        optimizer.step()


torch.distributed.init_process_group("gloo")
train("Replicated", nn.parallel.DistributedDataParallel)
train("Sharded", sharded)
train("Flat", flat)
train("FlatWithViews", lambda model: flat(model, use_orig_params=True))
torch.distributed.barrier()
torch.distributed.destroy_process_group()
