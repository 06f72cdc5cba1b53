// Builds and tests the wasm, once for each set of SIMD instructions.

import { createHash } from "node:crypto";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { cargo, WASM_TARGET, wasmToolchain } from "./rust.js";
import { executable, inRoot, run, tool } from "./shell.js";

const FEATURES = { relaxed: "+simd128,+relaxed-simd", plain: "+simd128" };
export const BUILDS = Object.keys(FEATURES);

/** The crates of bindings. */
export const CRATES = { engine: "undertone-wasm", decoder: "undertone-decoder-wasm", reader: "undertone-data-wasm" };

/**
 * LLVM's loop strength reduction turns the constant offsets of loads into additions, which engines cannot fold back.
 * Without it, the plain kernel is 1.6 times as fast.
 */
const KEEP_OFFSETS = "-Cllvm-args=-disable-lsr";

/** wasm-opt does not know of `#[inline(never)]`, and would join all kernels in one function. */
const KEEP_KERNELS_APART = "--no-inline=*Linear::multiply*";

export const hashOf = (contents) => createHash("sha256").update(contents).digest("hex").slice(0, 12);

/** Each build has its own folder, since a change of flags rebuilds everything. */
const targetDir = (build) => inRoot("target", `wasm-${build}`);

function cargoForWasm(build, args) {
  run("cargo", [...args, "--target", WASM_TARGET, "--target-dir", targetDir(build)], {
    env: { ...wasmToolchain(), RUSTFLAGS: `-Ctarget-feature=${FEATURES[build]} ${KEEP_OFFSETS}` },
  });
}

/** Builds a program of `crates/bindgen`. Unoptimised, it saves more time in compiling than it loses in running. */
function buildTool(name, ...args) {
  const folder = inRoot("target/tools");
  cargo(["build", "--quiet", "--package", "undertone-bindgen", "--bin", name, "--target-dir", folder, ...args]);
  return executable(path.join(folder, "debug", name));
}

/** Where a crate of bindings leaves its optimised wasm and its JavaScript side. */
function filesOf(crate, build) {
  const folder = path.join(targetDir(build), "bindings", crate);
  const [stamp, wasm, bindings] = ["stamp", "optimised.wasm", "engine.js"].map((name) => path.join(folder, name));
  return { folder, stamp, wasm, bindings };
}

/** Builds a crate of bindings. Returns the paths of the optimised wasm and of its JavaScript side. */
export function buildWasm(crate, build, pass = "-O3") {
  cargoForWasm(build, ["build", "--package", crate, "--profile", "wasm"]);
  const compiled = path.join(targetDir(build), WASM_TARGET, "wasm", `${crate.replaceAll("-", "_")}.wasm`);
  const { folder, stamp, wasm, bindings } = filesOf(crate, build);

  const inputs = [compiled, "crates/bindgen/src/main.rs", "node_modules/binaryen/package.json", "scripts/lib/wasm.js"];
  const hash = hashOf(Buffer.concat(inputs.map((file) => readFileSync(inRoot(file)))));
  if (!existsSync(stamp) || readFileSync(stamp, "utf8") !== hash) {
    console.log(`Optimising ${crate} for ${build} SIMD`);
    rmSync(folder, { recursive: true, force: true });
    run(buildTool("undertone-bindgen"), [compiled, folder]);
    // wasm-opt reads the features that it may use from the file, so the plain build stays plain.
    tool("binaryen/bin/wasm-opt", [KEEP_KERNELS_APART, pass, path.join(folder, "engine_bg.wasm"), "-o", wasm]);
    writeFileSync(stamp, hash);
  }
  return { wasm, bindings };
}

/** The page's file reader, which is no part of the package. wasm-opt only strips it, since optimising takes minutes. */
const READER = [CRATES.reader, "plain"];
export const buildReader = () => buildWasm(...READER, "--strip-debug");
export const readerFiles = filesOf(...READER);

/** Runs the kernels' tests, compiled to wasm, in Chromium. */
export function testKernels() {
  const server = buildTool("undertone-test-runner", "--features", "test-runner");
  const runner = JSON.stringify([process.execPath, inRoot("scripts/run-in-chromium.js"), server]);
  const test = ["test", "--package", "undertone-cpu", "--release", "--tests"];
  for (const build of BUILDS) cargoForWasm(build, [...test, "--config", `target.${WASM_TARGET}.runner=${runner}`]);
}
