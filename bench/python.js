import { existsSync } from "node:fs";
import path from "node:path";
import { executable, inRoot, run, which } from "../scripts/lib/shell.js";

const VENV = inRoot(".cache/bench/venv");
const PYTHON = path.join(VENV, process.platform === "win32" ? "Scripts" : "bin", executable("python"));

/** Runs a script of this folder. One that names its `packages` is spared the rest, of which PyTorch takes gigabytes. */
export function python(script, args, packages) {
  if (!existsSync(PYTHON)) run(which("python3", "python") ?? "python3", ["-m", "venv", VENV]);
  const requirements = inRoot("bench/requirements.txt");
  const wanted = packages ? ["--constraint", requirements, ...packages] : ["--requirement", requirements];
  run(PYTHON, ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", ...wanted]);
  run(PYTHON, [inRoot("bench", script), ...args]);
}
