import { fileURLToPath } from "node:url";
import { defineConfig } from "vite";
import { offline } from "./build/offline.js";

export default defineConfig({
  // Works under any sub-path.
  base: "./",
  // A missing file is a 404, not the page again.
  appType: "mpa",
  resolve: {
    alias: [{ find: /^fflate$/, replacement: fileURLToPath(new URL("src/table/fflate-sync.ts", import.meta.url)) }],
  },
  // A strict content security policy forbids `data:` URLs.
  build: { assetsInlineLimit: 0 },
  plugins: [offline()],
});
