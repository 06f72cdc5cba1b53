// Emits the service worker, with the list of this build's files.

import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { type Plugin, transformWithOxc } from "vite";

const SOURCE = new URL("../src/service-worker.ts", import.meta.url);
const PUBLIC = new URL("../public", import.meta.url);

export function offline(): Plugin {
  return {
    name: "offline",
    apply: "build",
    enforce: "post",
    async generateBundle(_, bundle) {
      // The package keeps its models itself, and fetches an add-on only when it is used. Its decoder is for Node.
      const built = Object.values(bundle).filter(
        ({ fileName }) => !/\.safetensors$|\bdecoder-.*\.wasm$/.test(fileName),
      );
      const files = [...built.map(({ fileName }) => fileName), ...readdirSync(PUBLIC)];
      const hash = createHash("sha256");
      for (const file of built) hash.update(file.type === "chunk" ? file.code : file.source);
      const define = { BUILD: JSON.stringify({ version: hash.digest("hex").slice(0, 12), files }) };
      const { code } = await transformWithOxc(readFileSync(SOURCE, "utf8"), "service-worker.ts", { define });
      // A classic script, since not every browser runs a module as a service worker.
      this.emitFile({ type: "asset", fileName: "service-worker.js", source: code.replace(/^export \{\s*\};$/m, "") });
    },
  };
}
