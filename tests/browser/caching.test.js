import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { test } from "node:test";
import {
  countRequests,
  damageCached,
  FAULTS,
  firstAnswer,
  LONG_LIVED,
  rewrite,
  setUp,
  visit,
} from "../support/browser.js";
import { assertVerdict, damage, MODEL_PATH } from "../support/fixtures.js";

const MODEL = /\.safetensors$/;

const cachedCount = (page) => page.evaluate(async () => (await (await caches.open("undertone")).keys()).length);

test("the model is downloaded once, with progress", async (t) => {
  const { host, page } = await setUp(t);
  const steps = await page.evaluate(async () => {
    const steps = [];
    await globalThis.undertone.load({ onProgress: (step) => steps.push(step) });
    return steps;
  });
  const { size } = statSync(MODEL_PATH);
  assert.ok(steps.length > 1 && steps.every(({ file, total }) => MODEL.test(file) && total === size));
  assert.equal(steps.at(-1).loaded, size);

  await visit(page, host);
  assertVerdict(await firstAnswer(page));
  assert.equal(countRequests(host, ".safetensors"), 1);
});

for (const ending of [".safetensors", ".wasm"]) {
  for (const [name, { change, says }] of Object.entries(FAULTS)) {
    test(`${name} for the ${ending} is named, and not remembered`, async (t) => {
      const { host, page } = await setUp(t, LONG_LIVED);
      rewrite(host, new RegExp(`${ending}$`), change);
      const { message } = await firstAnswer(page);
      assert.match(message, says);
      assert.match(message, new RegExp(`${host.origin}/dist/\\S+${ending}`));
      assert.equal(await cachedCount(page), 0);

      host.rewrite = undefined;
      await visit(page, host);
      assertVerdict(await firstAnswer(page));
    });
  }
}

test("a damaged cached copy is fetched again, and replaced", async (t) => {
  const { host, page } = await setUp(t);
  const expected = await firstAnswer(page);
  await damageCached(page, "core");
  assert.deepEqual([await firstAnswer(page), await firstAnswer(page)], [expected, expected]);
  assert.equal(countRequests(host, ".safetensors"), 2);
});

test("a new release's model takes the place of the old one", async (t) => {
  const { host, page } = await setUp(t);
  await firstAnswer(page);
  // Its name differs, by its hash.
  rewrite(host, /index\.js$/, (reply) => (reply.body = String(reply.body).replace(/\.\/core-\w+/, "./core-next")));
  await visit(page, host);
  rewrite(host, /core-next/, (reply) => Object.assign(reply, { status: 200, body: readFileSync(MODEL_PATH) }));
  assertVerdict(await firstAnswer(page));
  assert.equal(countRequests(host, "core-next.safetensors"), 1);
  assert.equal(await cachedCount(page), 1);
});

test("a user's model that changes at its URL is never served stale", async (t) => {
  const { host, page } = await setUp(t, LONG_LIVED);
  const options = { model: "models/core.safetensors" };
  assertVerdict(await firstAnswer(page, options));
  rewrite(host, MODEL, (reply) => (reply.body = damage(reply.body)));
  assert.equal((await firstAnswer(page, options)).code, "damaged-model");
});

const BROKEN_CACHES = {
  missing: () => delete globalThis.caches,
  forbidden: () =>
    void Object.defineProperty(globalThis, "caches", {
      get() {
        throw new DOMException("Forbidden", "SecurityError");
      },
    }),
  full: () => void (Cache.prototype.put = () => Promise.reject(new DOMException("Full", "QuotaExceededError"))),
};

for (const [name, breakCache] of Object.entries(BROKEN_CACHES)) {
  test(`loads when the Cache API is ${name}`, async (t) => {
    const { host, page } = await setUp(t);
    await page.evaluate(breakCache);
    assertVerdict(await firstAnswer(page));
    assertVerdict(await firstAnswer(page));
    assert.equal(countRequests(host, ".safetensors"), 2);
  });
}
