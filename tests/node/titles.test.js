import assert from "node:assert/strict";
import { after, test } from "node:test";
import { load } from "undertone";
import { inRoot } from "../../scripts/lib/shell.js";
import { reviews, TEXTS } from "../support/fixtures.js";

const model = await load();
after(model.dispose);

const text = "I bought it in March.";

test("a title is read with the text, and also without one", async () => {
  const results = await model.sentiment([
    { title: "Wonderful, I love it", text },
    { title: "Terrible, I hate it", text },
    { title: "Terrible, I hate it", text: "" },
  ]);
  assert.deepEqual(
    results.map(({ label }) => label),
    ["positive", "negative", "negative"],
  );
  assert.notDeepEqual(await model.sarcasm({ title: "Oh great, just what I needed", text }), await model.sarcasm(text));
});

test("an empty or null title changes nothing", async () => {
  const [plain, ...titled] = await model.sentiment([text, { title: "", text }, { title: null, text }]);
  assert.deepEqual(titled, [plain, plain]);
});

test("offsets index the text alone", async () => {
  const post = { title: "😍 Lovely terrace", text: "😠 The waiter was rude. We left." };
  const start = post.text.indexOf("waiter");
  const { sentences, words } = await model.sentiment(post, { sentences: true, explain: true });
  const [waiter] = (await model.aspects({ ...post, aspects: [{ start, end: start + 6 }] })).aspects;
  assert.deepEqual([sentences.length, waiter.term, waiter.start], [2, "waiter", start]);
  assert.ok(words.length > 0);
  for (const span of [...sentences, ...words, ...waiter.opinions]) {
    assert.equal(post.text.slice(span.start, span.end), span.text);
  }
});

test("an aspect that stands only in the title has no offsets", async () => {
  const post = { title: "The pizza was delicious", text: "We came on a Tuesday." };
  for (const { aspects } of await model.aspects([post, { ...post, aspects: ["pizza"] }])) {
    const { label, start, end } = aspects.find(({ term }) => term === "pizza");
    assert.deepEqual([label, start, end], ["positive", null, null]);
  }
});

test("a title that is no string, or too long, is refused by each verb", async () => {
  const options = { taught: inRoot("tests/fixtures/version-1.taught") };
  for (const verb of model.tasks) {
    await assert.rejects(model[verb]({ title: 7, text }, options), { code: "invalid-input", message: /title/ }, verb);
    const long = { title: "a".repeat(1_000_001), text };
    await assert.rejects(model[verb](long, options), { code: "text-too-long", message: /title/ }, verb);
  }
});

test("titles count towards the size of a chunk", async () => {
  const progress = [];
  const posts = Array(3).fill({ title: reviews(30).join(" "), text: TEXTS[0] });
  await model.sentiment(posts, { onProgress: ({ done }) => progress.push(done) });
  assert.deepEqual(progress, [1, 2, 3]);
});
