"""The command's speed beside native onnxruntime: all-MiniLM-L6-v2 in 8 bits, from text to result, on all cores."""

import os
import pathlib
import subprocess
import tempfile
import time

import numpy as np
import onnxruntime
from common import COMMAND, ROOT, arguments, sample, write
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

PEER = "Xenova/all-MiniLM-L6-v2"
MODEL = ROOT / ".cache/bench/minilm.safetensors"


def undertone(rows):
    """Seconds for the whole command, with its start and the loading of its model."""
    with tempfile.TemporaryDirectory() as folder:
        file = write(pathlib.Path(folder) / "rows.jsonl", rows)
        start = time.perf_counter()
        subprocess.run([COMMAND, "sentiment", file, "--model", MODEL], check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start


def peer(rows, batch):
    """Seconds with the session already open, on batches sorted by length."""
    start = time.perf_counter()
    encoded = sorted((encoding.ids for encoding in tokenizer.encode_batch([row["text"] for row in rows])), key=len)
    for first in range(0, len(encoded), batch):
        part = encoded[first : first + batch]
        ids = np.array([own + [0] * (len(part[-1]) - len(own)) for own in part], dtype=np.int64)
        session.run(None, {"input_ids": ids, "attention_mask": (ids > 0).astype(np.int64), "token_type_ids": ids * 0})
    return time.perf_counter() - start


args = arguments(__doc__, rows=2000)
if not MODEL.exists():
    subprocess.run([COMMAND, "train", "--recipe", ROOT / "bench/minilm.toml", "--data", args.data, "-o", MODEL], check=True)
tokenizer = Tokenizer.from_file(hf_hub_download(PEER, "tokenizer.json"))
tokenizer.no_padding()
tokenizer.no_truncation()
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = os.cpu_count()
session = onnxruntime.InferenceSession(hf_hub_download(PEER, "onnx/model_quantized.onnx"), options)

sentences = sample(args.data, ["sst5/test.jsonl"], args.rows)
paragraphs = sample(args.data, ["datafiniti-hotel/train.jsonl"], args.rows // 4, lambda row: 300 < len(row["text"]) < 700)
for name, rows in [("sentences", sentences), ("paragraphs", paragraphs)]:
    peer(rows[:32], 8)
    theirs, batch = min((peer(rows, batch), batch) for batch in (1, 8, 32))
    ours = undertone(rows)
    print(
        f"{len(rows)} {name}: undertone {len(rows) / ours:.0f} a second; onnxruntime {onnxruntime.__version__} "
        f"{len(rows) / theirs:.0f} at its best batch size, {batch}; {theirs / ours:.2f}x"
    )
