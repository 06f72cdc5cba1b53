// npm runs this before it packs, and when the package is installed from git.

import { buildPackage } from "./lib/package.js";
import { main } from "./lib/shell.js";

await main(buildPackage);
