// Running programs. Like everything that set-up imports, this needs no installed package.

import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

const windows = process.platform === "win32";

/** A path inside the checkout. */
export const inRoot = (...parts) => path.resolve(fileURLToPath(new URL("../..", import.meta.url)), ...parts);

/** A failure whose message says all that there is to say. */
export class ScriptError extends Error {}

/** Runs a script's body, and reports a `ScriptError` without a stack. */
export async function main(body) {
  try {
    await body();
  } catch (error) {
    if (!(error instanceof ScriptError)) throw error;
    console.error(`\n${error.message}`);
    process.exitCode = 1;
  }
}

function spawn(program, args, { env, ...options }) {
  // npm is a batch file on Windows.
  const shell = windows && program === "npm";
  return spawnSync(program, args, { cwd: inRoot(), env: { ...process.env, ...env }, shell, ...options });
}

/** Runs a program in the open, and throws if it fails. */
export function run(program, args, options = {}) {
  const { status, error } = spawn(program, args, { stdio: "inherit", ...options });
  if (status !== 0) throw new ScriptError(`Failed: ${program} ${args.join(" ")}${error ? ` (${error.message})` : ""}`);
}

/** What a program prints, or undefined if it is missing or fails. */
export function output(program, args, options = {}) {
  const { status, stdout } = spawn(program, args, { encoding: "utf8", ...options });
  return status === 0 ? stdout.trim() : undefined;
}

/** Runs a script with this Node. */
export const node = (args, options) => run(process.execPath, args, options);

/** Runs a program of an installed npm package, given as its path below `node_modules`. */
export const tool = (script, args, options) => node([inRoot("node_modules", script), ...args], options);

export const executable = (file) => (windows ? `${file}.exe` : file);

/** The first of the programs named that is on the PATH. */
export function which(...names) {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  return names.flatMap((name) => folders.map((folder) => path.join(folder, executable(name)))).find(existsSync);
}
