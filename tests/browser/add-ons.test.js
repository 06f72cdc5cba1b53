import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { test } from "node:test";
import { inRoot } from "../../scripts/lib/shell.js";
import { damageCached, FAULTS, loadModel, LONG_LIVED, rewrite, setUp, visit } from "../support/browser.js";
import { assertSarcasm, assertVerdict, COMMENT } from "../support/fixtures.js";
import { CAPTION, SCENE } from "../support/pictures/index.js";

const SARCASM = /\/sarcasm-\w+\.safetensors$/;

const call = (page, verb, post) =>
  page.evaluate(
    ([verb, post]) => globalThis.model[verb](post).catch(({ code, message }) => ({ code, message })),
    [verb, post],
  );

/** The models and wasm files that were requested, without their hashes. */
const fetched = (host) =>
  host.requests.flatMap(({ path }) => /(\w+)-\w+\.(safetensors|wasm)$/.exec(path)?.[1] ?? []).sort();

test("each add-on is downloaded on its first use, once, with progress, and the decoder never", async (t) => {
  const { host, page } = await setUp(t);
  await page.evaluate(async () => {
    globalThis.steps = [];
    globalThis.model = await globalThis.undertone.load({ onProgress: (step) => globalThis.steps.push(step) });
  });
  assertVerdict(await call(page, "sentiment", CAPTION));
  assert.deepEqual(fetched(host), ["core", "relaxed"]);
  const useBoth = () =>
    Promise.all([
      call(page, "sarcasm", COMMENT),
      call(page, "sarcasm", CAPTION),
      call(page, "sentiment", { text: CAPTION, image: new Uint8Array(SCENE) }),
    ]);
  const first = await useBoth();
  assertSarcasm(first[0]);
  assert.ok(first[2].regions);
  assert.deepEqual(fetched(host), ["core", "picture", "relaxed", "sarcasm"]);

  const steps = (await page.evaluate(() => globalThis.steps)).filter(({ file }) => SARCASM.test(file));
  const { size } = statSync(inRoot("models/sarcasm.safetensors"));
  assert.ok(steps.length > 1 && steps.every(({ total }) => total === size));
  assert.equal(steps.at(-1).loaded, size);

  await visit(page, host);
  await loadModel(page);
  host.requests = [];
  assert.deepEqual(await useBoth(), first);
  assert.deepEqual(fetched(host), []);
});

test("a failed download rejects its call by name, and a later call tries again", async (t) => {
  const { host, page } = await setUp(t, LONG_LIVED);
  await loadModel(page);
  for (const [name, { change, says }] of Object.entries(FAULTS)) {
    rewrite(host, SARCASM, change);
    const { message } = await call(page, "sarcasm", COMMENT);
    assert.match(message, says, name);
    assert.match(message, new RegExp(`${host.origin}/dist/sarcasm-`), name);
    assertVerdict(await call(page, "sentiment", CAPTION));
  }
  host.rewrite = undefined;
  assertSarcasm(await call(page, "sarcasm", COMMENT));
});

test("a damaged cached copy is fetched again, and replaced", async (t) => {
  const { host, page } = await setUp(t);
  const answer = async () => (await loadModel(page), call(page, "sarcasm", COMMENT));
  const expected = await answer();
  await damageCached(page, "sarcasm");
  assert.deepEqual([await answer(), await answer()], [expected, expected]);
  assert.deepEqual(fetched(host), ["core", "relaxed", "sarcasm", "sarcasm"]);
});

/** Starts two calls that wait for an add-on, which the server holds back until `release` is called. */
async function stall(t) {
  const { host, page } = await setUp(t);
  await loadModel(page);
  const asked = new Promise((resolve) => rewrite(host, SARCASM, () => new Promise(resolve)));
  await page.evaluate(() => {
    const { model } = globalThis;
    const { signal } = (globalThis.controller = new AbortController());
    globalThis.calls = [{ signal }, {}].map((options) => model.sarcasm("Great!", options).catch(({ code }) => code));
  });
  return { host, page, release: await asked };
}

test("while an add-on is on its way other calls go on, and an abort ends only its own", async (t) => {
  const { host, page, release } = await stall(t);
  assertVerdict(await call(page, "sentiment", CAPTION));
  assert.equal(await page.evaluate(() => (globalThis.controller.abort(), globalThis.calls[0])), "aborted");
  release();
  assertSarcasm(await page.evaluate(() => globalThis.calls[1]));
  assert.deepEqual(fetched(host), ["core", "relaxed", "sarcasm"]);
});

test("dispose ends a stalled download, and rejects the calls that wait for it", async (t) => {
  const { page } = await stall(t);
  const codes = await page.evaluate(() => (globalThis.model.dispose(), Promise.all(globalThis.calls)));
  assert.deepEqual(codes, ["disposed", "disposed"]);
});
