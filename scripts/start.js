// Builds and serves the page. Arguments go to Vite: `npm start -- --port 8080`.

import { buildAll, vite } from "./lib/build.js";
import { main } from "./lib/shell.js";

await main(async () => {
  await buildAll();
  vite("preview", ...(process.stdout.isTTY ? ["--open"] : []), ...process.argv.slice(2));
});
