// What takes a process of its own to see.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { temporaryFolder } from "../support/fixtures.js";
import { inProcess } from "../support/node.js";
import { watchMemories } from "../support/patches.js";
import { largePhoto } from "../support/pictures/index.js";

const answerWithoutDisposing = async ({ load }) => (await (await load()).sentiment("")).label;

test("a pending call keeps the process alive, and an idle model does not", () => {
  assert.equal(inProcess(answerWithoutDisposing), "unknown");
});

test("the first releases of Node 20, without getBuiltinModule, work too", () => {
  assert.equal(inProcess(answerWithoutDisposing, { prelude: "delete process.getBuiltinModule" }), "unknown");
});

test("many calls on one signal raise no warning", () => {
  const warnings = inProcess(async ({ load }) => {
    const [raised, model, { signal }] = [[], await load(), new AbortController()];
    process.on("warning", ({ name }) => raised.push(name));
    await Promise.all(Array.from({ length: 30 }, () => model.sentiment("Good.", { signal })));
    return raised;
  });
  assert.deepEqual(warnings, []);
});

test("memory stays flat over 50 loads", () => {
  const [early, late] = inProcess(async ({ load }) => {
    const sizes = [];
    // Kept, as a careless caller would.
    globalThis.disposed = [];
    for (let cycle = 1; cycle <= 50; cycle++) {
      const model = await load({ workers: cycle % 2 });
      await model.sentiment("Good.");
      model.dispose();
      globalThis.disposed.push(model);
      globalThis.gc();
      sizes.push(process.memoryUsage.rss());
    }
    return [Math.max(...sizes.slice(0, 10)), Math.min(...sizes.slice(-10))];
  });
  assert.ok(late - early < 100e6, `${early} bytes grew to ${late}`);
});

test("memory stays flat over 10,000 calls", () => {
  const [early, late] = inProcess(
    async ({ load }) => {
      const model = await load({ workers: 0 });
      const sizes = [];
      for (let call = 1; call <= 10_000; call++) {
        // Most calls skip the network, to keep the test short; they cross the same bindings.
        await model.sentiment(call % 10 === 0 ? `Good ${call % 7}.` : " ".repeat(200));
        if (call % 5000 !== 0) continue;
        globalThis.gc();
        sizes.push({ wasm: globalThis.memories[0].deref().buffer.byteLength, heap: process.memoryUsage().heapUsed });
      }
      return sizes;
    },
    { prelude: `(${watchMemories})()` },
  );
  assert.equal(late.wasm, early.wasm);
  assert.ok(late.heap - early.heap < 1e6, `${early.heap} bytes grew to ${late.heap}`);
});

test("the memory that decoded a photo of 50 megapixels is given back", async (t) => {
  const file = path.join(temporaryFolder(t), "photo.jpg");
  writeFileSync(file, await largePhoto());
  const { regions, held } = inProcess(
    async ({ load }) => {
      const model = await load({ workers: 0 });
      const image = (await import("node:fs")).readFileSync(globalThis.file);
      const { regions } = await model.sentiment({ text: "Look!", image });
      // A weak reference holds its target until the task ends.
      await new Promise((resolve) => setTimeout(resolve));
      globalThis.gc();
      const held = globalThis.memories.map((memory) => memory.deref() !== undefined);
      model.dispose();
      return { regions, held };
    },
    { prelude: `(${watchMemories})(); globalThis.file = ${JSON.stringify(file)}` },
  );
  assert.ok(regions.length > 0);
  assert.deepEqual(held, [true, false], "the engine's and the decoder's");
});
