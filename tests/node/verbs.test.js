import assert from "node:assert/strict";
import { after, test } from "node:test";
import { load, UndertoneError } from "undertone";
import { assertVerdict, reviews, TEXTS } from "../support/fixtures.js";

const model = await load();
after(model.dispose);

test("the model says what it can do", () => {
  assert.equal(model.backend, "cpu");
  assert.deepEqual(model.labels, ["negative", "neutral", "positive"]);
  assert.deepEqual(model.tasks.toSorted(), ["aspects", "classify", "embed", "sarcasm", "sentiment"]);
  assert.equal(model.pictures, true);
  assert.deepEqual([...model.languages].sort(), "ar de en es fr id it ja ko nl pt ru th tr vi zh".split(" "));
});

test("a text has the same result alone and in a batch, bit for bit", async () => {
  const texts = [...TEXTS, ...reviews(60)];
  const batch = await model.sentiment(texts);
  batch.forEach(assertVerdict);
  assert.deepEqual(await Promise.all(texts.map((text) => model.sentiment({ text }))), batch);
  assert.deepEqual(await model.sentiment([]), []);
});

test("a text with nothing to read is unknown", async () => {
  const unknown = { label: "unknown", score: null, probabilities: null, language: null, reason: "empty" };
  assert.deepEqual(await model.sentiment(["", " \n\t"]), [unknown, unknown]);
});

test("a lone surrogate does no harm", async () => {
  assertVerdict(await model.sentiment("good \ud83d food"));
});

test("sentences and words select the caller's own string", async () => {
  const text = "  *😍 Chất lượng tốt.".normalize("NFD") + " 但是太贵了！ Never again.";
  const { sentences, mixed, words } = await model.sentiment(text, { sentences: true, explain: true });
  assert.equal(sentences.length, 3);
  assert.equal(typeof mixed, "boolean");
  sentences.forEach(assertVerdict);
  assert.ok(words.length > 0 && words.every(({ weight }) => Number.isFinite(weight)));
  for (const span of [...sentences, ...words]) assert.equal(text.slice(span.start, span.end), span.text);
});

test("aspects are judged as asked, in order, or else found", async () => {
  const text = "😍 The pasta was superb but the waiter ignored us.";
  const start = text.indexOf("pasta");
  const { aspects } = await model.aspects({ text, aspects: ["waiter", { start, end: start + 5 }, "price"] });
  assert.deepEqual(
    aspects.map(({ term }) => term),
    ["waiter", "pasta", "price"],
  );
  assert.equal(aspects[1].start, start);
  assert.equal(aspects[2].start, null);
  for (const found of (await model.aspects(text)).aspects) assert.equal(text.slice(found.start, found.end), found.term);
});

test("a name that is present has the clause that shows it, and no other aspect has one", async () => {
  const text = "😍 The pasta was superb. It took three weeks for the parcel to arrive.";
  const start = text.indexOf("pasta");
  const { aspects } = await model.aspects({ text, aspects: ["delivery", "parking", { start, end: start + 5 }] });
  const [{ clause }, absent, span] = aspects;
  assert.match(clause.text, /^It took three weeks for the parcel to arrive/);
  assert.equal(text.slice(clause.start, clause.end), clause.text);
  assert.deepEqual([absent.label, "clause" in absent, "clause" in span], ["absent", false, false]);
});

test("posts may be proxies and carry other fields", async () => {
  const post = new Proxy({ text: TEXTS[0], aspects: new Proxy(["soup"], {}), onClick() {} }, {});
  assert.equal((await model.aspects(post)).aspects.length, 1);
});

const BAD_POSTS = [
  ["invalid-input", null],
  ["invalid-input", 7],
  ["invalid-input", { text: 7 }],
  ["invalid-input", { text: "fine", aspects: "price" }],
  ["invalid-input", { text: "fine", aspects: [{ start: -1, end: 2 }] }],
  ["invalid-input", { text: "fine", aspects: [{ start: 2, end: 99 }] }],
  ["text-too-long", "a".repeat(1_000_001)],
  ["too-many-aspects", { text: "fine", aspects: reviews(257) }],
  ["invalid-image", { text: "fine", image: new Uint8Array(4) }],
];

test("a bad post rejects alone, and in a batch gives an error in its place", async () => {
  for (const [code, post] of BAD_POSTS) {
    await assert.rejects(model.aspects(post), (error) => error instanceof UndertoneError && error.code === code);
  }
  const results = await model.aspects([TEXTS[0], ...BAD_POSTS.map(([, post]) => post), TEXTS[0]]);
  assert.deepEqual(
    results.map(({ error }) => error?.code),
    [undefined, ...BAD_POSTS.map(([code]) => code), undefined],
  );
  assert.deepEqual(results.at(-1), results[0]);
});

test("a bad option rejects", async () => {
  await assert.rejects(model.sentiment("fine", { signal: "soon" }), { code: "invalid-option" });
});

test("a batch reports each result and its progress", async () => {
  const posts = [null, ...reviews(60)];
  const [seen, progress] = [[], []];
  const results = await model.sentiment(posts, {
    onResult: (result, index) => (seen[index] = result),
    onProgress: (step) => progress.push(step),
  });
  assert.deepEqual(seen, results);
  assert.ok(progress.length > 2);
  assert.deepEqual(progress.at(-1), { done: 61, total: 61 });
});

test("an error in a callback rejects only its call", async () => {
  await assert.rejects(model.sentiment(TEXTS, { onResult: () => assert.fail("mine") }), { message: "mine" });
  assertVerdict(await model.sentiment(TEXTS[0]));
});
