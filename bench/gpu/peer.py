"""Prints the seconds of a training step in PyTorch, eager and in float32: peer.py DEVICE ENCODER_JSON BATCH LENGTH

The weights are random. As in undertone, word embeddings are frozen, and dropout applies only before each residual.
"""

import json
import sys
import time

import torch
from torch import nn

SECONDS = 3

device, config, batch, length = sys.argv[1], json.loads(sys.argv[2]), int(sys.argv[3]), int(sys.argv[4])
width = config["hidden_size"]


def layer():
    made = nn.TransformerEncoderLayer(width, config["num_attention_heads"], config["intermediate_size"], 0.0, "gelu", batch_first=True)
    made.dropout1.p = made.dropout2.p = 0.1
    return made


words = nn.Embedding(config["vocab_size"], width).requires_grad_(False)
encoder = nn.Sequential(words, nn.LayerNorm(width), *(layer() for _ in range(config["num_hidden_layers"]))).to(device)
head = nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.LayerNorm(width), nn.Linear(width, 3)).to(device)
weights = [weight for weight in [*encoder.parameters(), *head.parameters()] if weight.requires_grad]
optimizer = torch.optim.AdamW(weights, lr=5e-5, fused=True)
ids, labels = torch.randint(config["vocab_size"], (batch, length)), torch.randint(3, (batch,))


def step():
    loss = nn.functional.cross_entropy(head(encoder(ids.to(device))[:, -1]), labels.to(device))
    loss.backward()
    nn.utils.clip_grad_norm_(weights, 1.0)
    optimizer.step()
    optimizer.zero_grad()
    # Waits for the device.
    loss.item()


step()
began, steps = time.perf_counter(), 0
while time.perf_counter() - began < SECONDS:
    step()
    steps += 1
print((time.perf_counter() - began) / steps)
