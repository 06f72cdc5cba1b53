// npm runs this as `prepack` before it packs, and as `postprepare` in its clone when the package is installed from git.
// `prepare` would do for both, but npm warns of that script in a tarball.

import { buildPackage } from "./lib/package.js";
import { main } from "./lib/shell.js";

await main(buildPackage);
