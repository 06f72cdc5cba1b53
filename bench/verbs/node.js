// Runs one function of `drive.js` in a process of its own, so that its start and its peak memory are its own.

import { execFileSync } from "node:child_process";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import * as drivers from "./drive.js";

const SELF = fileURLToPath(import.meta.url);

export const inNode = (name, input) =>
  JSON.parse(execFileSync(process.execPath, [SELF, name], { input: JSON.stringify(input) }));

if (process.argv[1] === SELF) {
  const results = await drivers[process.argv[2]](await json(process.stdin));
  console.log(JSON.stringify({ ...results, peak: 1024 * process.resourceUsage().maxRSS }));
}
