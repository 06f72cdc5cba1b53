import { defineConfig } from "vite";

export default defineConfig({
  // Works under any sub-path.
  base: "./",
  // A missing file is a 404, not the page again.
  appType: "mpa",
});
