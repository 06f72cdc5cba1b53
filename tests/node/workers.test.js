import assert from "node:assert/strict";
import { once } from "node:events";
import { describe, test } from "node:test";
import { assertVerdict, reviews, TEXTS } from "../support/fixtures.js";
import { open } from "../support/node.js";
import { armTrap } from "../support/patches.js";

for (const workers of [0, 1]) {
  describe(`with ${workers} workers`, () => {
    test("a small call overtakes a large batch, and an abort drops the rest of it", async (t) => {
      const { model } = await open(t, { workers });
      const controller = new AbortController();
      let done = 0;
      const batch = model.sentiment(reviews(5000), { signal: controller.signal, onResult: () => done++ });
      // From a timer, which fires only if the batch leaves this thread some room.
      await new Promise((resolve) => setTimeout(resolve));
      assertVerdict(await model.sentiment(TEXTS[0]));
      controller.abort();
      await assert.rejects(batch, { name: "AbortError", code: "aborted" });
      const atAbort = done;
      assertVerdict(await model.sentiment(TEXTS[1]));
      assert.ok(atAbort < 5000);
      assert.equal(done, atAbort);
      await assert.rejects(model.sentiment(TEXTS[0], { signal: controller.signal }), { code: "aborted" });
    });

    test("dispose rejects pending and later calls, and may be called twice", async (t) => {
      const { model } = await open(t, { workers });
      const pending = [model.sentiment(reviews(500)), model.sentiment(TEXTS[0])];
      model.dispose();
      model.dispose();
      pending.push(model.sentiment([]));
      await Promise.all(pending.map((call) => assert.rejects(call, { code: "disposed" })));
    });
  });
}

test("a large batch takes more workers, which leave when it is done", async (t) => {
  const { model, workers } = await open(t, { workers: 2 });
  const alone = await model.sentiment(reviews(20));
  assert.equal(workers.length, 1);
  assert.deepEqual((await model.sentiment(reviews(400))).slice(0, 20), alone);
  assert.equal(workers.length, 2);

  // An idle model would let this process end first.
  const keepAlive = setInterval(() => {}, 1000);
  t.after(() => clearInterval(keepAlive));
  await Promise.race(workers.map((worker) => once(worker, "exit")));
  assertVerdict(await model.sentiment(TEXTS[0]));
  assert.equal(workers.length, 2);
});

test("an abort ends the work on a very long text", async (t) => {
  const { model, workers } = await open(t, { workers: 1 });
  const controller = new AbortController();
  const call = model.sentiment(reviews(25_000).join(" "), { signal: controller.signal });
  controller.abort();
  await assert.rejects(call, { code: "aborted" });
  assertVerdict(await model.sentiment(TEXTS[0]));
  assert.equal(workers.length, 2);
});

test("a dead worker rejects its call, and the calls behind it go on", async (t) => {
  const { model, workers } = await open(t, { workers: 1 });
  const expected = await model.sentiment(TEXTS[0]);
  const [running, waiting] = [model.sentiment(reviews(2000).join(" ")), model.sentiment(TEXTS[0])];
  void workers[0].terminate();
  await assert.rejects(running, { code: "engine-crashed" });
  assert.deepEqual(await waiting, expected);

  await workers[1].terminate();
  assert.deepEqual(await model.sentiment(TEXTS[0]), expected);
});

test("a trap on the calling thread rejects its call, and the model recovers", async (t) => {
  armTrap();
  const { model } = await open(t, { workers: 0 });
  const expected = await model.sentiment(TEXTS[0]);
  await assert.rejects(model.sentiment("trap!"), { code: "engine-crashed" });
  assert.deepEqual(await model.sentiment(TEXTS[0]), expected);
});
