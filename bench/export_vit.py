"""Writes the vision encoder into the folder given, as 8-bit ONNX."""

import sys
import tempfile
from pathlib import Path

import timm
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic

folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
model = timm.create_model("vit_tiny_patch16_224.augreg_in21k_ft_in1k", pretrained=True, num_classes=0, global_pool="").eval()
with tempfile.TemporaryDirectory() as scratch:
    floats = Path(scratch) / "model.onnx"
    torch.onnx.export(model, torch.zeros(1, 3, 224, 224), floats, input_names=["pixels"], opset_version=17, dynamo=False)
    # Its one convolution is faster in floats.
    options = {"weight_type": QuantType.QInt8, "per_channel": True, "reduce_range": True, "op_types_to_quantize": ["MatMul"]}
    quantize_dynamic(floats, folder / "model_quantized.onnx", **options)
