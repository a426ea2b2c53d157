"""Runs a program, and prints a digest of the bytes of each tensor, weight and gradient that it leaves."""

import hashlib
import runpy
import sys

import torch


def show(name, tensor):
    print(name, hashlib.sha256(tensor.detach().numpy().tobytes()).hexdigest())


for name, value in runpy.run_path(sys.argv[1], run_name="__main__").items():
    if isinstance(value, torch.Tensor):
        show(name, value)
    elif isinstance(value, torch.nn.Module):
        for path, tensor in value.state_dict(keep_vars=True).items():
            show(f"{name}.{path}", tensor)
            if tensor.grad is not None:
                show(f"{name}.{path}.grad", tensor.grad)
