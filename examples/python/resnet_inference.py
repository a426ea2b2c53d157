"""ResNet-18 on random images, with no annotations: dlperf-tui run python resnet_inference.py"""

import torch
import torchvision

torch.manual_seed(0)
device = "cuda" if torch.cuda.is_available() else "cpu"
model = torchvision.models.resnet18().to(device).eval()

with torch.inference_mode():
    for _ in range(5):
        scores = model(torch.randn(1, 3, 224, 224).to(device))
        print(f"class {int(scores.argmax())}, score {float(scores.max())}")
