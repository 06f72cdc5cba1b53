// Compares with the peers in Chromium: `npm run bench -- [--only NAME] [--quick] [--data DIR]`.

import { parseArgs } from "node:util";
import { buildAll } from "./lib/build.js";
import { installPackages } from "./lib/dependencies.js";
import { inRoot, main } from "./lib/shell.js";

const { values } = parseArgs({
  options: {
    only: { type: "string", multiple: true },
    quick: { type: "boolean", default: false },
    data: { type: "string", default: inRoot("../shared/data") },
  },
});

await main(async () => {
  await buildAll();
  installPackages("bench");
  // Imported only now, since it needs the packages.
  const { benchmark } = await import("../bench/run.js");
  await benchmark(values);
});
