"""Fetches the peers' models into the folder given, laid out as transformers.js reads them."""

import shutil
import sys
import tempfile
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from onnxruntime.quantization import QuantType, quantize_dynamic
from transformers import AutoModelForSequenceClassification, AutoTokenizer

MINILM = "Xenova/all-MiniLM-L6-v2"
DISTILBERT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
QUANTIZED = "onnx/model_quantized.onnx"


def fetch_minilm(folder: Path) -> None:
    """Copies the published 8-bit file with its tokenizer."""
    for name in [QUANTIZED, "tokenizer.json", "tokenizer_config.json"]:
        shutil.copyfile(hf_hub_download(MINILM, name), folder / name)


def export_distilbert(folder: Path) -> None:
    """Exports the default sentiment model of transformers.js, quantised as its conversion script does."""
    tokenizer = AutoTokenizer.from_pretrained(DISTILBERT)
    model = AutoModelForSequenceClassification.from_pretrained(DISTILBERT, attn_implementation="eager").eval()
    tokenizer.save_pretrained(folder)
    model.config.save_pretrained(folder)
    # A padded example keeps the mask in the traced graph.
    example = tokenizer(["A short one.", "And a somewhat longer one."], padding=True, return_tensors="pt")
    inputs = ["input_ids", "attention_mask"]
    with tempfile.TemporaryDirectory() as scratch:
        floats = Path(scratch) / "model.onnx"
        torch.onnx.export(
            model,
            tuple(example[name] for name in inputs),
            floats,
            input_names=inputs,
            output_names=["logits"],
            dynamic_axes={name: {0: "batch", 1: "tokens"} for name in inputs} | {"logits": {0: "batch"}},
            opset_version=17,
            dynamo=False,
        )
        quantize_dynamic(floats, folder / QUANTIZED, weight_type=QuantType.QInt8, per_channel=True, reduce_range=True)


if __name__ == "__main__":
    for name, write in [("minilm", fetch_minilm), ("distilbert", export_distilbert)]:
        folder = Path(sys.argv[1]) / name
        (folder / QUANTIZED).parent.mkdir(parents=True, exist_ok=True)
        write(folder)
