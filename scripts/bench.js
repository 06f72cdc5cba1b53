// Compares with the peers: `npm run bench -- [--only NAME] [--quick] [--data DIR]`.
// With `--serve`, it serves the WebGPU benchmark as a page instead.

import { parseArgs } from "node:util";
import { buildAll } from "./lib/build.js";
import { installPackages } from "./lib/dependencies.js";
import { inRoot, main } from "./lib/shell.js";

const { values } = parseArgs({
  options: {
    only: { type: "string", multiple: true },
    quick: { type: "boolean", default: false },
    serve: { type: "boolean", default: false },
    data: { type: "string", default: inRoot("../shared/data") },
  },
});

await main(async () => {
  await buildAll();
  installPackages("bench");
  // Imported only now, since it needs the packages.
  const { benchmark, servePage } = await import("../bench/run.js");
  await (values.serve ? servePage : benchmark)(values);
});
