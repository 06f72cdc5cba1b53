import assert from "node:assert/strict";
import { test } from "node:test";
import { FAULTS, loadModel, LONG_LIVED, rewrite, setUp, visit } from "../support/browser.js";

const POSTS = ["The soup was cold.", "Service déplorable, je n'y retournerai jamais"];

const judge = (page) => page.evaluate((posts) => globalThis.model.sentiment(posts), POSTS);
const packs = (host) => host.requests.flatMap(({ path }) => /language-(\w+)-/.exec(path)?.[1] ?? []);

test("a pack that cannot be had is its posts' error; one that came is kept", async (t) => {
  const { host, page } = await setUp(t, LONG_LIVED);
  await loadModel(page);
  assert.deepEqual(packs(host), []);
  for (const [name, { change, says }] of Object.entries(FAULTS)) {
    rewrite(host, /language-fr/, change);
    const [english, { error }] = await judge(page);
    assert.deepEqual([english.label, error.language], ["negative", "fr"], name);
    assert.match(error.message, says, name);
  }
  host.rewrite = undefined;
  const results = await judge(page);
  assert.deepEqual([results[1].label, results[1].language], ["negative", "fr"]);
  assert.deepEqual([...new Set(packs(host))], ["fr"]);

  await visit(page, host);
  await loadModel(page);
  host.requests = [];
  assert.deepEqual(await judge(page), results);
  assert.deepEqual(packs(host), []);
});
