"""Runs convolutions through the oneDNN inside PyTorch, on two threads, and annotates with PyTorch's ITT."""

import torch

torch.set_num_threads(2)
images, filters = torch.ones(8, 16, 32, 32), torch.ones(16, 16, 3, 3)
for _ in range(5):
    with torch.profiler.itt.range("predict:filter"):
        features = torch.conv2d(images, filters)
print(float(features.sum()))
