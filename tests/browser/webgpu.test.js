// The named backend, on SwiftShader. Without that adapter these tests fail.

import assert from "node:assert/strict";
import { test } from "node:test";
import { firstAnswer, loadModel, patchWorkers, setUp } from "../support/browser.js";
import { assertNear, COMMENT, TEXTS, TINY_MODEL, tinyReviews } from "../support/fixtures.js";
import { hideShaderFeatures, watchGpu } from "../support/patches.js";
import { assertSamePicture, CAPTION, SCENE } from "../support/pictures/index.js";

/** Loads the tiny model as `globalThis.model`. `inEngine` evaluates on the thread that has the GPU. */
async function open(t, workers) {
  const { host, page } = await setUp(t);
  patchWorkers(host, watchGpu);
  await page.evaluate(watchGpu);
  await loadModel(page, { model: TINY_MODEL, backend: "webgpu", workers });
  return {
    page,
    inEngine: (...args) => (page.workers().at(-1) ?? page).evaluate(...args),
    judge: (posts) => page.evaluate((posts) => globalThis.model.sentiment(posts).catch(({ code }) => code), posts),
  };
}

test("the shipped model and its add-ons answer as on the CPU, in three languages", async (t) => {
  const { page } = await setUp(t);
  const answer = (backend) =>
    page.evaluate(
      async ({ backend, texts, comment, pictured }) => {
        const model = await globalThis.undertone.load({ backend });
        const posts = [...texts, { text: texts[0], aspects: ["soup"] }];
        const results = [await model.sentiment(texts), await model.aspects(posts), await model.sarcasm(comment)];
        const seen = await model.sentiment(pictured);
        model.dispose();
        return { backend: model.backend, results, seen };
      },
      { backend, texts: TEXTS, comment: COMMENT, pictured: { text: CAPTION, image: new Uint8Array(SCENE) } },
    );
  const [cpu, gpu] = [await answer("cpu"), await answer("webgpu")];
  assert.deepEqual([cpu.backend, gpu.backend], ["cpu", "webgpu"]);
  assertNear(gpu.results, cpu.results);
  assertSamePicture(gpu.seen, cpu.seen, "the picture");
});

test("with and without the integer dot product, a batch has the CPU's answers and those of its posts", async (t) => {
  const answers = [];
  for (const patch of [() => {}, hideShaderFeatures]) {
    const { page } = await setUp(t);
    await page.evaluate(patch);
    const judge = async (backend, posts) => {
      await loadModel(page, { model: TINY_MODEL, backend, workers: 0 });
      return page.evaluate((posts) => globalThis.model.sentiment(posts), posts);
    };
    const batch = await judge("webgpu", tinyReviews(250));
    assertNear(batch, await judge("cpu", tinyReviews(250)));
    assert.deepEqual(await judge("webgpu", tinyReviews(2)), batch.slice(0, 2));
    answers.push(batch);
  }
  assert.notDeepEqual(...answers, "both arithmetics ran");
});

for (const workers of [0, 1]) {
  test(`with ${workers} workers, a lost device fails its call by name, and the next opens another`, async (t) => {
    const { inEngine, judge } = await open(t, workers);
    const expected = await judge(tinyReviews(2));
    assert.ok(expected.every(({ probabilities }) => probabilities));
    await inEngine(() => (globalThis.gpu.fault = "loss"));
    assert.equal(await judge(tinyReviews(2)), "backend-failed");
    if (workers === 0) await inEngine(() => (globalThis.gpu.fault = undefined));
    assert.deepEqual(await judge(tinyReviews(2)), expected);
  });
}

test("a failed allocation fails its call by name", async (t) => {
  const { inEngine, judge } = await open(t, 0);
  await inEngine(() => (globalThis.gpu.fault = "allocation"));
  assert.equal(await judge(tinyReviews(2)), "backend-failed");
});

test("200 calls take one submit each, and no new buffers", async (t) => {
  const { page, judge } = await open(t, 0);
  const counts = () => page.evaluate(() => ({ buffers: globalThis.gpu.buffers, submits: globalThis.gpu.submits }));
  await judge(tinyReviews(1));
  const before = await counts();
  await page.evaluate(async (texts) => {
    for (const text of texts) await globalThis.model.sentiment(text);
  }, tinyReviews(200));
  assert.deepEqual(await counts(), { buffers: before.buffers, submits: before.submits + 200 });
});

test("a large batch stays in one worker, in large chunks, and dispose ends that", async (t) => {
  const { page } = await open(t, 4);
  const steps = await page.evaluate(async (texts) => {
    const steps = [];
    await globalThis.model.sentiment(texts, { onProgress: ({ done }) => steps.push(done) });
    return steps;
  }, tinyReviews(600));
  assert.equal(steps.length, 2);
  assert.equal(page.workers().length, 1);
  await Promise.all([page.workers()[0].waitForEvent("close"), page.evaluate(() => globalThis.model.dispose())]);
});

for (const busy of [false, true]) {
  test(`dispose destroys the device of ${busy ? "a busy" : "an idle"} model`, async (t) => {
    const { page } = await open(t, 0);
    const reasons = await page.evaluate(async (busy) => {
      const call = globalThis.model.sentiment("the tea was great").catch(() => {});
      if (!busy) await call;
      globalThis.model.dispose();
      return Promise.all(globalThis.gpu.devices.map(async ({ lost }) => (await lost).reason));
    }, busy);
    assert.deepEqual(reasons, ["destroyed"]);
  });
}

for (const [name, patch, cause] of [
  ["WebGPU", () => delete Navigator.prototype.gpu, /navigator\.gpu/],
  ["an adapter", () => void (GPU.prototype.requestAdapter = async () => null), /no adapter/],
  ["a device", () => void (GPUAdapter.prototype.requestDevice = () => Promise.reject(new Error("in use"))), /device/i],
]) {
  test(`without ${name}, the load says why, and auto works`, async (t) => {
    const { page } = await setUp(t);
    await page.evaluate(patch);
    const { code, message } = await firstAnswer(page, { model: TINY_MODEL, backend: "webgpu", workers: 0 });
    assert.equal(code, "backend-unavailable");
    assert.match(message, cause);
    assert.ok((await firstAnswer(page, { model: TINY_MODEL })).label);
  });
}
