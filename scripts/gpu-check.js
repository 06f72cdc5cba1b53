// Builds `gpu-check/`, with which a GPU machine without a network or a compiler checks both GPU paths.
// With `--here`, it builds the check without CUDA and runs it on this machine, on a software adapter if need be.

import { copyFileSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { withPython } from "./lib/python.js";
import { cargo } from "./lib/rust.js";
import { inRoot, main, run } from "./lib/shell.js";
import { installVulkanDriver } from "./lib/vulkan.js";

const FOLDER = inRoot("gpu-check");
const TOOLS = inRoot(".cache/cuda");
const CUDA = ["cuda-nvcc", "cuda-cudart-dev", "cuda-driver-dev", "cuda-nvrtc-dev", "libcublas-dev", "libcurand-dev"];
const BUILD = ["build", "--release", "--example", "gpu-check"];

/** CUDA's libraries are the machine's own, or else those that come with its PyTorch. */
const RUN = `#!/bin/sh
cd "$(dirname "$0")/.." || exit
site=$(python3 -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
export LD_LIBRARY_PATH="$LD_LIBRARY_PATH:/usr/local/cuda/lib64:$site/nvidia/cu13/lib:$PWD/gpu-check"
gzip -dc gpu-check/check.gz > gpu-check/check && chmod +x gpu-check/check && exec gpu-check/check
`;

function buildWithCuda() {
  if (!existsSync(path.join(TOOLS, "bin/nvcc"))) {
    const packages = ["cuda-version=13.0", ...CUDA, "libvulkan-loader"];
    run("micromamba", ["create", "--yes", "--quiet", "--prefix", TOOLS, "--channel", "conda-forge", ...packages]);
  }
  const env = {
    PATH: [path.join(TOOLS, "bin"), process.env.PATH].join(path.delimiter),
    CUDA_ROOT: path.join(TOOLS, "targets/x86_64-linux"),
    CUDA_COMPUTE_CAP: "80",
  };
  run("cargo", [...BUILD, "--workspace", "--features", "cuda"], { env });
}

function pack(withLoader) {
  rmSync(FOLDER, { recursive: true, force: true });
  mkdirSync(FOLDER);
  run("strip", ["-o", path.join(FOLDER, "check"), inRoot("target/release/examples/gpu-check")]);
  // Most of it is CUDA kernels, which pack well.
  run("gzip", [path.join(FOLDER, "check")]);
  if (withLoader) copyFileSync(path.join(TOOLS, "lib/libvulkan.so.1"), path.join(FOLDER, "libvulkan.so.1"));
  writeFileSync(path.join(FOLDER, "run"), RUN, { mode: 0o755 });
}

await main(() => {
  const { here } = parseArgs({ options: { here: { type: "boolean" } } }).values;
  if (here) cargo([...BUILD, "--workspace"]);
  else buildWithCuda();
  pack(!here);
  if (!here) return console.log("Copy gpu-check/, bench/gpu/ and models/core.safetensors; then run gpu-check/run.");
  installVulkanDriver();
  run(path.join(FOLDER, "run"), [], { env: withPython("bench", ["torch"]) });
});
