// The choice of backend. SwiftShader does the work, while the page gives it another name and its own clock.

import assert from "node:assert/strict";
import { test } from "node:test";
import { patchWorkers, setUp } from "../support/browser.js";
import { assertNear, COMMENT, TINY_MODEL, tinyReviews } from "../support/fixtures.js";
import { disguiseAdapter, simulateSpeeds, watchGpu } from "../support/patches.js";

const CPU = [0, 10];
const FAST_IN_BULK = [30, 0.5];

/** Loads the tiny model, and gets its first answer. The GPU takes `[fixed, perPost]` milliseconds. */
async function open(t, { speed = FAST_IN_BULK, adapter = {}, workers, workerPatch = watchGpu } = {}) {
  const { host, page } = await setUp(t);
  patchWorkers(host, workerPatch);
  if (adapter) await page.evaluate(disguiseAdapter, adapter);
  await page.evaluate(simulateSpeeds, { cpu: CPU, webgpu: speed });
  await page.evaluate(
    async (options) => {
      Object.defineProperty(navigator, "hardwareConcurrency", { value: 4 });
      const requestAdapter = navigator.gpu.requestAdapter.bind(navigator.gpu);
      navigator.gpu.requestAdapter = (options) => (globalThis.adapter = requestAdapter(options));
      globalThis.model = await globalThis.undertone.load(options);
      if (globalThis.adapter) throw new Error("The GPU was asked for before the first answer.");
    },
    { model: TINY_MODEL, workers },
  );
  const judge = (count) =>
    page.evaluate(async (texts) => {
      const indices = [];
      const results = await globalThis.model.sentiment(texts, { onResult: (_, index) => indices.push(index) });
      return { results, delivered: indices.length, backend: globalThis.model.backend };
    }, tinyReviews(count));
  assert.equal((await judge(1)).backend, "cpu");

  return {
    page,
    judge,
    workers: () => page.evaluate(() => globalThis.workers),
    async untilGpuServes() {
      await page.waitForFunction(() => globalThis.workers.some(({ backend }) => backend === "webgpu"));
      while ((await judge(20)).backend !== "webgpu") await page.waitForTimeout(50);
    },
    untilGpuLeaves: () =>
      page.waitForFunction(() => globalThis.workers.some(({ backend, ended }) => backend === "webgpu" && ended)),
  };
}

test("a GPU that is faster in bulk gets the batches, the CPU the short texts, and dispose ends both", async (t) => {
  const { page, judge, workers, untilGpuServes } = await open(t);
  await untilGpuServes();
  assert.equal((await judge(1)).backend, "cpu");
  assert.equal((await judge(100)).backend, "webgpu");
  assert.equal((await workers()).at(-1).chunks.at(-1), 100);
  await page.evaluate(() => globalThis.model.dispose());
  assert.ok((await workers()).every(({ ended }) => ended));
});

test("a slower GPU is let go", async (t) => {
  const { judge, untilGpuLeaves } = await open(t, { speed: [30, 20] });
  await untilGpuLeaves();
  assert.equal((await judge(100)).backend, "cpu");
});

test("a GPU that beats one worker but not four leaves them the large batches", async (t) => {
  const { judge, untilGpuServes } = await open(t, { speed: [0, 4] });
  await untilGpuServes();
  assert.equal((await judge(600)).backend, "cpu");
});

test("a batch under way moves to the GPU", async (t) => {
  const { page, workers } = await open(t, { workers: 2 });
  // The CPU's chunks are held back, so that the batch outlasts the trial.
  const results = await page.evaluate(async (texts) => {
    const { postMessage } = Worker.prototype;
    Worker.prototype.postMessage = async function (request, transfer) {
      while (request.run?.posts[0].text === texts[0] && globalThis.model.backend === "cpu")
        await new Promise((resolve) => setTimeout(resolve, 20));
      postMessage.call(this, request, transfer);
    };
    return globalThis.model.sentiment(texts);
  }, tinyReviews(200));
  assert.equal(results.filter(({ probabilities }) => probabilities).length, 200);
  const running = (await workers()).filter(({ ended }) => !ended);
  assert.equal(running.length, 2);
  assert.ok(running[1].chunks.at(-1) > 100);
});

test("calls whose device is lost finish on the CPU, and later ones work", async (t) => {
  const { page, judge, untilGpuServes, untilGpuLeaves } = await open(t);
  await untilGpuServes();
  await page
    .workers()
    .at(-1)
    .evaluate(() => (globalThis.gpu.fault = "loss"));
  const calls = await Promise.all([judge(600), judge(40)]);
  await untilGpuLeaves();
  const later = await judge(600);
  assert.equal(later.backend, "cpu");
  assert.deepEqual(calls[0], later);
  assertNear(calls[1].results, later.results.slice(0, 40));
});

test("the GPU's worker gets an add-on too", async (t) => {
  const { host, page } = await setUp(t);
  // Only the trial's made-up posts, which would take a software adapter minutes with the shipped model, are emptied.
  patchWorkers(host, () =>
    addEventListener("message", ({ data }) => {
      if (data.run?.verb === "sentiment") for (const post of data.run.posts) post.text = "";
    }),
  );
  await page.evaluate(disguiseAdapter, {});
  await page.evaluate(simulateSpeeds, { cpu: CPU, webgpu: [0, 0.1] });
  const [first, onGpu] = await page.evaluate(async (comment) => {
    const model = await globalThis.undertone.load({ workers: 2 });
    const first = await model.sarcasm(comment);
    while (model.backend !== "webgpu") {
      await new Promise((resolve) => setTimeout(resolve, 50));
      await model.sentiment("");
    }
    return [first, { result: await model.sarcasm(comment), backend: model.backend }];
  }, COMMENT);
  assertNear(onGpu, { result: first, backend: "webgpu" });
});

for (const [name, workerPatch] of [
  ["that workers cannot reach", () => delete globalThis.WorkerNavigator.prototype.gpu],
  ["without room for the weights", `() => { (${watchGpu})(); gpu.fault = "allocation"; }`],
]) {
  test(`a GPU ${name} costs no call`, async (t) => {
    const { judge, untilGpuLeaves } = await open(t, { workerPatch });
    await untilGpuLeaves();
    assert.equal((await judge(100)).backend, "cpu");
  });
}

test("a GPU that never answers holds up no call", async (t) => {
  const workerPatch = () => (GPU.prototype.requestAdapter = () => new Promise(() => {}));
  const { page, judge } = await open(t, { workerPatch });
  await page.waitForFunction(() => globalThis.workers.some(({ backend }) => backend === "webgpu"));
  assert.equal((await judge(100)).backend, "cpu");
});

for (const adapter of [
  null,
  { isFallbackAdapter: true },
  { architecture: "swiftshader" },
  { description: "llvmpipe (LLVM 15.0.6, 256 bits)" },
  { description: "Microsoft Basic Render Driver" },
]) {
  test(`a software adapter is not even tried: ${adapter ? JSON.stringify(adapter) : "the browser's own"}`, async (t) => {
    const { page, judge } = await open(t, { adapter });
    await page.waitForFunction(() => "adapter" in globalThis);
    const started = await page.evaluate(async () => {
      let count = 0;
      globalThis.Worker = new Proxy(Worker, { construct: (...args) => (count++, Reflect.construct(...args)) });
      if (!(await globalThis.adapter)) throw new Error("There is no adapter.");
      await globalThis.model.sentiment("the tea was great");
      return count;
    });
    assert.equal((await judge(100)).backend, "cpu");
    assert.deepEqual([started, page.workers().length], [0, 1]);
  });
}

test("without a worker to spare, the GPU is not tried", async (t) => {
  for (const workers of [0, 1]) {
    const { page, judge } = await open(t, { workers });
    assert.equal((await judge(100)).backend, "cpu");
    assert.equal(await page.evaluate(() => "adapter" in globalThis), false);
  }
});
