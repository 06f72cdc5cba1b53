// Runs Python, for the benchmarks' peers and the Spark example.

import { existsSync } from "node:fs";
import path from "node:path";
import { executable, inRoot, run, which } from "./shell.js";

const VENV = inRoot(".cache/venv");
const BIN = path.join(VENV, process.platform === "win32" ? "Scripts" : "bin");
const PYTHON = path.join(BIN, executable("python"));

/**
 * Installs a folder's `requirements.txt`, and returns the environment in which Python has them. A caller that names its
 * `packages` is spared the rest, of which PyTorch takes gigabytes.
 */
export function withPython(folder, packages) {
  if (!existsSync(PYTHON)) run(which("python3", "python") ?? "python3", ["-m", "venv", VENV]);
  const requirements = inRoot(folder, "requirements.txt");
  const wanted = packages ? ["--constraint", requirements, ...packages] : ["--requirement", requirements];
  run(PYTHON, ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", ...wanted]);
  return { PATH: [BIN, process.env.PATH].join(path.delimiter) };
}

/** Runs a script of such a folder. */
export function pythonIn(folder, script, args, packages) {
  run(PYTHON, [inRoot(folder, script), ...args], { env: withPython(folder, packages) });
}
