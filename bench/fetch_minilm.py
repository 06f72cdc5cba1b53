"""Copies the published ONNX files of all-MiniLM-L6-v2, with its tokenizer, into the folder given."""

import shutil
import sys
from pathlib import Path

from huggingface_hub import hf_hub_download
from huggingface_hub.errors import EntryNotFoundError

MINILM = "Xenova/all-MiniLM-L6-v2"

folder = Path(sys.argv[1])
(folder / "onnx").mkdir(parents=True, exist_ok=True)


def fetch(name: str) -> None:
    shutil.copyfile(hf_hub_download(MINILM, name), folder / name)


for name in ["onnx/model_quantized.onnx", "onnx/model.onnx", "tokenizer.json", "tokenizer_config.json"]:
    fetch(name)
try:
    fetch("onnx/model_fp16.onnx")
except EntryNotFoundError:
    print("The float16 file could not be had, so on WebGPU the peer runs in float32 only.")
