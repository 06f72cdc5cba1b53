// Chooses the Rust toolchains. Each is given as the environment to run cargo in.

import { existsSync } from "node:fs";
import path from "node:path";
import { executable, inRoot, output, run, ScriptError, which } from "./shell.js";

export const WASM_TARGET = "wasm32-unknown-unknown";

export const COMMAND = executable(inRoot("target/release/undertone"));

/** A version for which conda-forge has both the compiler and the wasm standard library. */
const CONDA_VERSION = "1.96.0";
const CONDA_PREFIX = inRoot(".cache/rust");
const conda = { PATH: [path.join(CONDA_PREFIX, "bin"), process.env.PATH].join(path.delimiter) };

function hasWasmTarget(env) {
  const folder = output("rustc", ["--print", "target-libdir", "--target", WASM_TARGET], { env });
  return folder !== undefined && existsSync(folder);
}

function findWasmToolchain() {
  if (hasWasmTarget({})) return {};
  if (hasWasmTarget(conda)) return conda;

  console.log(`Setting up Rust's ${WASM_TARGET} target`);
  if (output("rustup", ["target", "add", WASM_TARGET]) !== undefined && hasWasmTarget({})) return {};
  if (which("micromamba")) {
    const packages = [`rust=${CONDA_VERSION}`, `rust-std-${WASM_TARGET}=${CONDA_VERSION}`];
    run("micromamba", [
      "create",
      "--yes",
      "--quiet",
      "--prefix",
      CONDA_PREFIX,
      "--channel",
      "conda-forge",
      ...packages,
    ]);
    return conda;
  }
  throw new ScriptError(
    `Rust with the ${WASM_TARGET} target is needed. Install rustup and run \`rustup target add ${WASM_TARGET}\`, ` +
      "or put micromamba on the PATH; then run this command again.",
  );
}

let found;
export const wasmToolchain = () => (found ??= findWasmToolchain());

/** Runs the active Rust's cargo or, on a machine without one, the cargo that set-up installs. */
export function cargo(args) {
  run("cargo", args, { env: output("cargo", ["--version"]) ? {} : wasmToolchain() });
}
