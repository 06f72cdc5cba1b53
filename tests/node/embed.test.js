import assert from "node:assert/strict";
import { after, test } from "node:test";
import { load } from "undertone";
import { inRoot } from "../../scripts/lib/shell.js";
import { reviews, TEXTS, TINY_MODEL } from "../support/fixtures.js";
import { open } from "../support/node.js";

const model = await load();
after(model.dispose);

const dot = (a, b) => a.reduce((sum, value, index) => sum + value * b[index], 0);

test("a post gives a Float32Array of length 1, however long it is", async () => {
  for (const text of [...TEXTS, reviews(100).join(" ")]) {
    const vector = await model.embed(text);
    assert.ok(vector instanceof Float32Array);
    assert.ok(Math.abs(dot(vector, vector) - 1) < 1e-5);
  }
});

test("a post with nothing to read gives null, alone and in a batch", async () => {
  assert.equal(await model.embed(""), null);
  assert.deepEqual(await model.embed([" \n", { text: "", title: "" }]), [null, null]);
  assert.deepEqual(await model.embed([]), []);
});

test("a text lies nearest to those that mean the same, in any language", async () => {
  const groups = [
    ["My card has not arrived", "Still no card in the post", "我的银行卡还没寄到", "Thẻ của tôi vẫn chưa đến"],
    ["The soup was too salty", "Far too much salt in the broth", "汤太咸了", "Món canh mặn quá"],
  ];
  const [[card, ...cards], [soup, ...soups]] = await Promise.all(groups.map((texts) => model.embed(texts)));
  for (const vector of cards) assert.ok(dot(vector, card) > dot(vector, soup));
  for (const vector of soups) assert.ok(dot(vector, soup) > dot(vector, card));
});

test("a text has the same vector alone, in a batch and on the calling thread, bit for bit", async (t) => {
  const texts = [...TEXTS, ...reviews(30)];
  const batch = await model.embed(texts);
  assert.deepEqual(await Promise.all(texts.map((text) => model.embed({ text }))), batch);
  assert.deepEqual(await (await open(t, { workers: 0 })).model.embed(texts), batch);
});

test("a title is read, and the fields of other verbs are not", async () => {
  const [plain, titled, others] = await model.embed([
    TEXTS[0],
    { title: "Dinner", text: TEXTS[0] },
    { text: TEXTS[0], image: 7, aspects: 7, context: 7 },
  ]);
  assert.notDeepEqual(titled, plain);
  assert.deepEqual(others, plain);
});

test("a bad post rejects alone, and in a batch gives an error in its place", async () => {
  await assert.rejects(model.embed(7), { code: "invalid-input" });
  const [bad, good, long, empty] = await model.embed([null, TEXTS[0], "a".repeat(1_000_001), ""]);
  assert.deepEqual([bad.error.code, long.error.code, empty], ["invalid-input", "text-too-long", null]);
  assert.deepEqual(good, await model.embed(TEXTS[0]));
});

test("a batch reports each result and its progress, and can be aborted", async () => {
  const [posts, seen, progress] = [["", ...reviews(60)], [], []];
  const results = await model.embed(posts, {
    onResult: (result, index) => (seen[index] = result),
    onProgress: (step) => progress.push(step),
  });
  assert.deepEqual(seen, results);
  assert.deepEqual(progress.at(-1), { done: 61, total: 61 });

  const controller = new AbortController();
  const call = model.embed(posts, { signal: controller.signal, onProgress: () => controller.abort() });
  await assert.rejects(call, { code: "aborted" });
});

test("a model that was not trained for it says so", async (t) => {
  const { model: own } = await open(t, { model: inRoot(`.${TINY_MODEL}`) });
  assert.ok(!own.tasks.includes("embed"));
  await assert.rejects(own.embed("tea"), { code: "unsupported-task" });
});
