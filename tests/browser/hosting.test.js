import assert from "node:assert/strict";
import { test } from "node:test";
import {
  countRequests,
  firstAnswer,
  newPage,
  patchWorkers,
  rewrite,
  setUp,
  startHost,
  STRICT_POLICY,
  visit,
  WORKER,
} from "../support/browser.js";
import { assertSarcasm, assertVerdict, reviews } from "../support/fixtures.js";
import { armTrap, watchMemories } from "../support/patches.js";

const policy = (value) => ({ "content-security-policy": value });

/** Gets an answer, and tells where the engine ran. */
async function placeOfEngine(page) {
  await page.evaluate(watchMemories);
  assertVerdict(await firstAnswer(page));
  return page.evaluate(() => (globalThis.memories.length === 0 ? "worker" : "page"));
}

test("a strict content security policy is enough for a worker", async (t) => {
  const { page } = await setUp(t, STRICT_POLICY);
  const refusals = [];
  page.on("console", (message) => message.text().includes("Content Security") && refusals.push(message.text()));
  assert.equal(await placeOfEngine(page), "worker");
  assert.deepEqual(refusals, []);
});

test("a policy that forbids wasm is explained", async (t) => {
  const { page } = await setUp(t, policy("default-src 'self'"));
  const { code, message } = await firstAnswer(page);
  assert.equal(code, "backend-unavailable");
  assert.match(message, /wasm-unsafe-eval/);
});

for (const [headers, place] of [
  [{}, "worker"],
  [policy("worker-src 'self'"), "page"],
]) {
  test(`from another origin, with the headers ${JSON.stringify(headers)}, it runs in the ${place}`, async (t) => {
    const page = await newPage(t);
    await visit(page, await startHost(t, headers), await startHost(t, { "access-control-allow-origin": "*" }));
    assert.equal(await placeOfEngine(page), place);
  });
}

test("without workers, it runs in the page", async (t) => {
  const { page } = await setUp(t);
  await page.evaluate(() => delete globalThis.Worker);
  assert.equal(await placeOfEngine(page), "page");
});

test("without the worker's script, it runs in the page", async (t) => {
  const { host, page } = await setUp(t);
  rewrite(host, WORKER, (reply) => (reply.status = 404));
  assert.equal(await placeOfEngine(page), "page");
});

test("it runs in a service worker", async (t) => {
  const { host, page } = await setUp(t);
  const body = `import { load } from "/dist/index.js";
    onmessage = (event) => event.waitUntil(load().then((model) => model.sentiment("Fine.")).catch(String)
      .then((result) => event.source.postMessage(result)));`;
  rewrite(host, /service\.js$/, (reply) =>
    Object.assign(reply, { status: 200, headers: { "content-type": "text/javascript" }, body }),
  );
  const result = await page.evaluate(async () => {
    const { serviceWorker } = navigator;
    await serviceWorker.register("/service.js", { type: "module" });
    (await serviceWorker.ready).active.postMessage(null);
    return new Promise((resolve) => (serviceWorker.onmessage = ({ data }) => resolve(data)));
  });
  assertVerdict(result);
});

test("wasm with a wrong content type still loads", async (t) => {
  const { host, page } = await setUp(t);
  rewrite(host, /\.wasm$/, (reply) => (reply.headers["content-type"] = "text/plain"));
  assertVerdict(await firstAnswer(page));
});

test("without COOP and COEP, a batch spreads over workers that share one download", async (t) => {
  const { host, page } = await setUp(t);
  const { isolated, batch, alone } = await page.evaluate(async (texts) => {
    const model = await globalThis.undertone.load({ workers: 2 });
    const batch = await model.sentiment(texts);
    return { isolated: crossOriginIsolated, batch, alone: await model.sentiment(texts.at(-1)) };
  }, reviews(500));
  assert.equal(isolated, false);
  assert.equal(page.workers().length, 2);
  assert.deepEqual(batch.at(-1), alone);
  assert.deepEqual([countRequests(host, ".wasm"), countRequests(host, ".safetensors")], [1, 1]);
});

function dieOnCue() {
  addEventListener("message", (event) => {
    if (event.data.run?.posts[0].text !== "trap!") return;
    event.stopImmediatePropagation();
    throw new Error("The worker died.");
  });
}

for (const [name, patch] of Object.entries({ "a trap in a worker": armTrap, "a dead worker": dieOnCue })) {
  test(`${name} rejects its call, and the model recovers with its add-on`, async (t) => {
    const { host, page } = await setUp(t);
    patchWorkers(host, patch);
    const [before, code, after] = await page.evaluate(async () => {
      const model = await globalThis.undertone.load();
      return Promise.all(["Fine.", "trap!", "Fine."].map((text) => model.sarcasm(text).catch(({ code }) => code)));
    });
    assert.equal(code, "engine-crashed");
    assertSarcasm(before);
    assert.deepEqual(after, before);
  });
}

test("50 loads leave no worker behind", async (t) => {
  const { page } = await setUp(t);
  const expected = await firstAnswer(page);
  for (let cycle = 1; cycle < 50; cycle++) assert.deepEqual(await firstAnswer(page), expected);
  await Promise.all(page.workers().map((worker) => new Promise((resolve) => worker.once("close", resolve))));
});
