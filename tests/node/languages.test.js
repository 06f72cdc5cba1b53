import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { open } from "../support/node.js";

const COMPLAINTS = {
  en: "The parcel came late and it was broken.",
  fr: "Service déplorable, je n'y retournerai jamais",
  de: "Die Lieferung kam viel zu spät und war kaputt.",
  ja: "全然美味しくない",
  th: "อาหารไม่อร่อยเลย บริการแย่มาก",
  ar: "الخدمة سيئة جدا ولن أعود مرة أخرى",
};

/** Also gives the list of the packs that are read. */
async function watched(t, options) {
  const packs = [];
  const onProgress = ({ file }) => packs.push(...(/^language-(\w+)/.exec(path.basename(file))?.slice(1) ?? []));
  return { ...(await open(t, { onProgress, ...options })), packs };
}

test("a pack is read on its first use, once, and changes no other result", async (t) => {
  const { model, packs } = await watched(t);
  const english = await model.sentiment(COMPLAINTS.en);
  assert.deepEqual(packs, []);
  const [french] = await Promise.all([model.sentiment(COMPLAINTS.fr), model.embed(COMPLAINTS.fr)]);
  assert.deepEqual(packs, ["fr"]);

  const [texts, seen, steps] = [Object.values(COMPLAINTS), [], []];
  const results = await model.sentiment(texts, {
    onResult: (result, index) => seen.push(index),
    onProgress: ({ done }) => steps.push(done),
  });
  assert.deepEqual(
    results.map(({ language, label }) => [language, label]),
    Object.keys(COMPLAINTS).map((language) => [language, "negative"]),
  );
  assert.deepEqual(results.slice(0, 2), [english, french]);
  assert.deepEqual([seen.sort(), steps.at(-1)], [[...texts.keys()], texts.length]);
  assert.deepEqual(packs.sort(), ["ar", "de", "fr", "ja", "th"]);
});

test("`languages` are read ahead, and no others ever", async (t) => {
  const { model, packs } = await watched(t, { languages: ["en", "fr"] });
  assert.deepEqual(packs, ["fr"]);
  const [french, german] = await model.sentiment([COMPLAINTS.fr, COMPLAINTS.de]);
  assert.equal(french.label, "negative");
  assert.deepEqual([german.error.code, german.error.language], ["language-unavailable", "de"]);
  await assert.rejects(model.aspects(COMPLAINTS.de), { code: "language-unavailable" });
  assert.deepEqual(packs, ["fr"]);
  for (const languages of [["xx"], "fr", [1]]) await assert.rejects(open(t, { languages }), { code: "invalid-option" });
});

test("a language that the model lacks is unknown, with the reason", async (t) => {
  const { model, packs } = await watched(t);
  const results = await model.sentiment(["Przesyłka dotarła za późno i była uszkodzona.", "Καλημέρα σας", ""]);
  assert.deepEqual(
    results.map(({ label, reason }) => `${label}: ${reason}`),
    ["unknown: language", "unknown: language", "unknown: empty"],
  );
  assert.deepEqual(packs, []);
});

test("a report reads every language in its rows, and its topics", async (t) => {
  const { model } = await open(t);
  const report = await model.report(Object.values(COMPLAINTS), { topics: ["配送", "livraison"] });
  assert.deepEqual([report.reviews, report.complaints, report.unread], [6, 6, 0]);
});
