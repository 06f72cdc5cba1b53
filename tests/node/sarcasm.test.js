import assert from "node:assert/strict";
import { after, test } from "node:test";
import { load } from "undertone";
import { assertSarcasm, COMMENT, reviews, TEXTS } from "../support/fixtures.js";

const model = await load();
after(model.dispose);

test("a comment has the same result alone and in a batch, with any of its fields", async () => {
  const { text, ...fields } = COMMENT;
  const posts = [text, ...Object.entries(fields).map(([name, value]) => ({ text, [name]: value })), COMMENT, ...TEXTS];
  const batch = await model.sarcasm(posts);
  batch.forEach(assertSarcasm);
  assert.deepEqual(await Promise.all(posts.map((post) => model.sarcasm(post))), batch);
  assert.notDeepEqual(batch[1], batch[0], "the context is read");
});

test("a string stands for a list of one, and a picture is ignored", async () => {
  const { text, context } = COMMENT;
  const [listed, single] = await model.sarcasm([
    { text, context, authorHistory: [TEXTS[0]], forumHistory: [TEXTS[1]] },
    { text, context: context[0], authorHistory: TEXTS[0], forumHistory: TEXTS[1], image: "no picture" },
  ]);
  assertSarcasm(listed);
  assert.deepEqual(single, listed);
});

test("an empty comment is unknown, and a bad one fails alone", async () => {
  const { text } = COMMENT;
  const [empty, good, ...bad] = await model.sarcasm([
    { ...COMMENT, text: "" },
    { text, context: null, authorHistory: [] },
    { text, context: [7] },
    { text, authorHistory: {} },
    { text, forumHistory: ["a".repeat(1_000_001)] },
  ]);
  assert.deepEqual(
    [empty, good],
    [{ label: "unknown", probabilities: null, language: null, reason: "empty" }, await model.sarcasm(text)],
  );
  assert.deepEqual(
    bad.map(({ error }) => error.code),
    ["invalid-input", "invalid-input", "history-too-long"],
  );
});

test("a history may be as long as its limit", async () => {
  assertSarcasm(await model.sarcasm({ text: "Great idea!", authorHistory: ["so so ".repeat(1e5), "no".repeat(2e5)] }));
});

test("posts with equal histories share chunks, where each history is embedded once", async () => {
  const chunks = async (historyOf) => {
    const posts = reviews(16).map((text, index) => ({ text, forumHistory: historyOf(index) }));
    let count = 0;
    await model.sarcasm(posts, { onProgress: () => count++ });
    return count;
  };
  assert.equal(await chunks(() => reviews(300)), 1);
  assert.ok((await chunks((index) => reviews(300 + index))) > 1);
});
