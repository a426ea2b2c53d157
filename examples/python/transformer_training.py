"""Trains a small transformer to reverse sequences: dlperf-tui run python transformer_training.py"""

import torch
from torch import nn
from torch.utils.data import DataLoader

WORDS, LENGTH, WIDTH = 32, 16, 64


class Reverser(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embedding = nn.Embedding(WORDS, WIDTH)
        self.positions = nn.Parameter(torch.randn(LENGTH, WIDTH))
        block = nn.TransformerEncoderLayer(WIDTH, nhead=4, dim_feedforward=4 * WIDTH, batch_first=True)
        self.encoder = nn.TransformerEncoder(block, num_layers=2)
        self.head = nn.Linear(WIDTH, WORDS)

    def forward(self, words: torch.Tensor) -> torch.Tensor:
        return self.head(self.encoder(self.embedding(words) + self.positions))


torch.manual_seed(0)
device = "cuda" if torch.cuda.is_available() else "cpu"
model = Reverser().to(device)
optimizer = torch.optim.AdamW(model.parameters(), lr=0.003)
criterion = nn.CrossEntropyLoss()
batches = DataLoader(torch.randint(WORDS, (96, LENGTH)), batch_size=16, shuffle=True)

for epoch in range(2):
    for batch in batches:
        words = batch.to(device)
        optimizer.zero_grad()
        loss = criterion(model(words).transpose(1, 2), words.flip(1))
        loss.backward()
        optimizer.step()
    print(f"epoch {epoch}: loss {loss.item()}")
