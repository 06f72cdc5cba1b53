import { run, which } from "./shell.js";

/** Installs a Debian package where we may, as in a container. Elsewhere it does nothing. */
export function installSystemPackage(name, ...flags) {
  if (process.getuid?.() !== 0 || !which("apt-get")) return;
  run("apt-get", ["update"]);
  run("apt-get", ["install", "--yes", ...flags, name], { env: { DEBIAN_FRONTEND: "noninteractive" } });
}
