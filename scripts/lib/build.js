import { installPackages } from "./dependencies.js";
import { writeNotices } from "./notices.js";
import { tool } from "./shell.js";
import { buildReader, CRATES } from "./wasm.js";

export const vite = (command, ...args) => tool("vite/bin/vite.js", [command, "www", ...args]);

/** Sets up, then writes the package to `dist/` and the page to `www/dist/`. */
export async function buildAll() {
  installPackages();
  // Imported only now, since it needs the packages.
  const { buildPackage } = await import("./package.js");
  await buildPackage();
  buildReader();
  vite("build", "--logLevel", "warn");
  writeNotices("www/dist", Object.values(CRATES));
}
