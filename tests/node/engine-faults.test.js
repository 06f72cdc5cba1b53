// Some releases of V8 compile relaxed dot products wrongly for x86 without AVX, until they optimise the code.

import assert from "node:assert/strict";
import { test } from "node:test";
import { inProcess } from "../support/node.js";

/** Node 20 hides relaxed SIMD behind a flag. It then has the fault too. */
const RELAXED = process.versions.node.startsWith("20.") ? ["--experimental-wasm-relaxed-simd"] : [];
const skip = process.arch !== "x64" && "the fault is x86's";

/** Every score that one text gets: in fresh code, in hot code, in a second model, and under a debugger. */
async function scoresInEachTier({ load }) {
  const scores = new Set();
  async function judge(model, count) {
    for (const { score } of await model.sentiment(Array(count).fill("I love this, it is wonderful.")))
      scores.add(score);
  }
  const first = await load({ workers: 0 });
  await judge(first, 1);
  await judge(first, 60);
  // This one checks its kernel on the code that the first has had optimised.
  const second = await load({ workers: 0 });
  await judge(second, 1);
  // A debugger brings back the baseline compiler's code.
  const session = new (await import("node:inspector")).Session();
  session.connect();
  session.post("Debugger.enable");
  await judge(second, 1);
  return [...scores];
}

const scoreOnce = async ({ load }) => [(await (await load()).sentiment("I love this, it is wonderful.")).score];

test("a processor without AVX gives one right answer in every tier", { skip }, () => {
  const flags = [...RELAXED, "--no-enable-avx"];
  const optimised = inProcess(scoreOnce, { flags: [...flags, "--no-liftoff"] });
  assert.ok(optimised[0] > 0.5, `the score is ${optimised}`);
  assert.deepEqual(inProcess(scoresInEachTier, { flags }), optimised);
});
