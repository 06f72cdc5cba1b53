// Makes the benchmark's model files, once, under `.cache/bench/`.

import { existsSync, renameSync, rmSync } from "node:fs";
import path from "node:path";
import { cargo } from "../scripts/lib/rust.js";
import { executable, inRoot, run, which } from "../scripts/lib/shell.js";

/** The peers' 8-bit ONNX files and tokenizers. */
export function preparePeers() {
  const folder = inRoot(".cache/bench/peers");
  if (existsSync(folder)) return;
  const venv = inRoot(".cache/bench/venv");
  const python = path.join(venv, process.platform === "win32" ? "Scripts" : "bin", executable("python"));
  run(which("python3", "python") ?? "python3", ["-m", "venv", venv]);
  run(python, ["-m", "pip", "install", "--quiet", "--requirement", inRoot("bench/requirements.txt")]);
  run(python, [inRoot("bench/export_peers.py"), `${folder}.partial`]);
  renameSync(`${folder}.partial`, folder);
  // PyTorch takes gigabytes, and is not needed again.
  rmSync(venv, { recursive: true });
}

/** all-MiniLM-L6-v2 through our trainer. */
export function prepareMiniLm(data) {
  const file = inRoot(".cache/bench/minilm.safetensors");
  if (existsSync(file)) return;
  const train = ["train", "--recipe", inRoot("bench/minilm.toml"), "--data", data, "-o", file];
  cargo(["run", "--release", "--bin", "undertone", "--", ...train]);
}
