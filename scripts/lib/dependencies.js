import { statSync } from "node:fs";
import { inRoot, run } from "./shell.js";

const modified = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** Installs a folder's npm packages, unless that was done since its lock file changed. */
export function installPackages(folder = ".") {
  const installed = modified(inRoot(folder, "node_modules/.package-lock.json"));
  if (installed >= modified(inRoot(folder, "package-lock.json"))) return;
  // No package here needs its install script, and our own `postprepare` would start a second build.
  run("npm", ["ci", "--ignore-scripts", "--include=dev", "--no-audit", "--no-fund"], { cwd: inRoot(folder) });
}
