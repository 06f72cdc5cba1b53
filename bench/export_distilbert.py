"""Writes DistilBERT into the folder given, laid out as transformers.js reads it."""

import sys
import tempfile
from pathlib import Path

import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from transformers import AutoModelForSequenceClassification, AutoTokenizer

DISTILBERT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
QUANTIZED = "onnx/model_quantized.onnx"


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
    target = Path(sys.argv[1])
    (target / QUANTIZED).parent.mkdir(parents=True, exist_ok=True)
    export_distilbert(target)
