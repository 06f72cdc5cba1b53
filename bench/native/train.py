"""Training speed beside PyTorch float32: the same network, rows and batch size, on all cores."""

import pathlib
import random
import subprocess
import tempfile
import time

import torch
from common import COMMAND, arguments, sample, write
from transformers import AutoModel, AutoTokenizer

BASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
FILES = ["sst5/train.jsonl", "weibo-ewect-covid/train.jsonl", "uit-vsfc/train.jsonl"]
LABELS = ["negative", "neutral", "positive"]
BATCH, WINDOW = 32, 160


def undertone(rows, dev):
    """Seconds from the start of the first step to the end of the epoch, which includes scoring the dev rows."""
    with tempfile.TemporaryDirectory() as folder:
        folder = pathlib.Path(folder)
        files = [write(folder / "train.jsonl", rows), "--dev", write(folder / "dev.jsonl", dev), "-o", folder / "out"]
        flags = ["--from", BASE, "--epochs", "1", "--batch-size", str(BATCH), "--device", "cpu"]
        with subprocess.Popen([COMMAND, "train", *files, *flags], stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True) as run:
            times = {key: time.perf_counter() for line in run.stderr for key in ("training rows", "Epoch 1") if key in line}
    return times["Epoch 1"] - times["training rows"]


def pytorch(rows, sort):
    """Seconds for the same steps, after one to warm up. As in ours, word embeddings are frozen and attention has no dropout."""
    tokenizer = AutoTokenizer.from_pretrained(BASE)
    encoder = AutoModel.from_pretrained(BASE, add_pooling_layer=False, attention_probs_dropout_prob=0.0).train()
    encoder.embeddings.word_embeddings.requires_grad_(False)
    width = encoder.config.hidden_size
    head = torch.nn.Sequential(torch.nn.Linear(width, width), torch.nn.GELU(), torch.nn.LayerNorm(width), torch.nn.Linear(width, 3))
    weights = [weight for weight in [*encoder.parameters(), *head.parameters()] if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, lr=5e-5, fused=True)
    prompt = tokenizer("it was", add_special_tokens=False)["input_ids"] + [tokenizer.mask_token_id]
    encode = lambda text: tokenizer(text.lower(), truncation=True, max_length=WINDOW + 2)["input_ids"] + prompt
    examples = [(encode(row["text"]), LABELS.index(row["label"])) for row in rows]
    if sort:
        examples.sort(key=lambda example: len(example[0]))
    batches = [examples[start : start + BATCH] for start in range(0, len(examples), BATCH)]
    random.Random(0).shuffle(batches)

    def step(batch):
        inputs = tokenizer.pad({"input_ids": [ids for ids, _ in batch]}, return_tensors="pt")
        masks = encoder(**inputs).last_hidden_state[range(len(batch)), [len(ids) - 1 for ids, _ in batch]]
        torch.nn.functional.cross_entropy(head(masks), torch.tensor([label for _, label in batch])).backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimizer.step()
        optimizer.zero_grad()

    step(batches[0])
    start = time.perf_counter()
    for batch in batches:
        step(batch)
    return time.perf_counter() - start


args = arguments(__doc__, rows=480)
rows = sample(args.data, FILES, args.rows + 3)
rows, dev = rows[3:], rows[:3]
ours = undertone(rows, dev)
print(f"undertone: {len(rows) / ours:.1f} examples/s")
for name, sort in [("the same shuffled rows", False), ("rows sorted by length, with next to no padding", True)]:
    theirs = pytorch(rows, sort)
    print(f"PyTorch {torch.__version__}, {name}: {len(rows) / theirs:.1f} examples/s; undertone is {theirs / ours:.2f}x")
