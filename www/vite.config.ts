import { fileURLToPath } from "node:url";
import { defineConfig } from "vite";
import { offline } from "./build/offline.js";

/** Where `buildReader` in `scripts/lib/wasm.js` leaves the file reader. */
const READER = fileURLToPath(new URL("../target/wasm-plain/bindings/undertone-data-wasm", import.meta.url));

export default defineConfig({
  // Works under any sub-path.
  base: "./",
  // A missing file is a 404, not the page again.
  appType: "mpa",
  resolve: {
    alias: [
      { find: "reader:bindings", replacement: `${READER}/engine.js` },
      { find: /^reader:wasm/, replacement: `${READER}/optimised.wasm` },
    ],
  },
  build: {
    // The oldest browsers that the docs name.
    target: ["chrome111", "firefox121", "safari16.4"],
    // A strict content security policy forbids `data:` URLs.
    assetsInlineLimit: 0,
    license: { fileName: "NOTICES-JS.md" },
  },
  plugins: [offline()],
});
