import assert from "node:assert/strict";
import { load } from "undertone";
import { output } from "../../scripts/lib/shell.js";

/** Loads a model for one test, and lists the workers that start during it. */
export async function open(t, options) {
  const workers = [];
  const record = (worker) => workers.push(worker);
  process.on("worker", record);
  t.after(() => process.off("worker", record));
  const model = await load(options);
  t.after(model.dispose);
  return { model, workers };
}

/** Runs a function's source in a new process, and returns its result. Fails if the process does not end by itself. */
export function inProcess(body, { prelude = "", flags = [] } = {}) {
  const source = `${prelude}; console.log(JSON.stringify(await (${body})(await import("undertone"))));`;
  const printed = output(process.execPath, [...flags, "--expose-gc", "--input-type=module", "--eval", source], {
    stdio: ["ignore", "pipe", "inherit"],
    timeout: 600_000,
  });
  assert.ok(printed, "the process failed or did not end");
  return JSON.parse(printed);
}
