// Makes the benchmark's files, once, under `.cache/bench/`.

import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { cargo } from "../scripts/lib/rust.js";
import { inRoot } from "../scripts/lib/shell.js";
import { BATCHES } from "./page/webgpu.js";
import { pythonIn } from "../scripts/lib/python.js";
import { readTexts } from "./texts.js";

/** Has a script write a peer's folder, unless that holds `file`. An interrupted run leaves no folder. */
function preparePeer(name, file, script, packages) {
  const folder = inRoot(".cache/bench/peers", name);
  if (existsSync(inRoot(folder, file))) return;
  pythonIn("bench", script, [`${folder}.partial`], packages);
  rmSync(folder, { recursive: true, force: true });
  renameSync(`${folder}.partial`, folder);
}

export const prepareDistilBert = () => preparePeer("distilbert", "onnx/model_quantized.onnx", "export_distilbert.py");

export const prepareVit = () => preparePeer("vit", "model_quantized.onnx", "export_vit.py");

export const prepareOnnxMiniLm = () => preparePeer("minilm", "onnx/model.onnx", "fetch_minilm.py", ["huggingface_hub"]);

export const buildCommand = () => cargo(["build", "--release", "--workspace"]);

/** all-MiniLM-L6-v2 through our trainer. */
export function prepareMiniLm(data) {
  const file = inRoot(".cache/bench/minilm.safetensors");
  if (existsSync(file)) return;
  const train = ["train", "--recipe", inRoot("bench/minilm.toml"), "--data", data, "-o", file];
  cargo(["run", "--release", "--bin", "undertone", "--", ...train]);
}

/** The texts of the WebGPU benchmark, where its page can fetch them. */
export function prepareSentences(data) {
  mkdirSync(inRoot(".cache/bench"), { recursive: true });
  const sentences = readTexts(data, "sentences", Math.max(...BATCHES));
  writeFileSync(inRoot(".cache/bench/sentences.json"), JSON.stringify(sentences));
}
