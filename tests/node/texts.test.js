// Texts that trip up other libraries, on the shipped weights. The labels are model-labelled, and beyond doubt.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { load } from "undertone";

const model = await load();
after(model.dispose);

const VIETNAMESE = "Sản phẩm quá tệ, không dùng được, rất thất vọng";
const ENGLISH = "Lovely hotel, we really enjoyed our stay!";
const fullWidth = (text) => text.replace(/[!-~]/g, (letter) => String.fromCharCode(letter.charCodeAt(0) + 0xfee0));

for (const [kind, label, ...texts] of [
  ["NFD", "negative", VIETNAMESE, VIETNAMESE.normalize("NFD")],
  ["no diacritics", "negative", "San pham qua te, khong dung duoc, rat that vong"],
  ["chat spelling", "negative", "sp quá tệ, ko dùng đc, thất vọng wa"],
  ["traditional Chinese", "positive", "质量很好，发货也快，非常满意", "質量很好，發貨也快，非常滿意"],
  ["full-width letters", "positive", ENGLISH, fullWidth(ENGLISH)],
  ["capitals", "positive", ENGLISH.toUpperCase()],
  ["negation", "negative", "This phone is not good at all.", "这个手机一点都不好用", "Món này không ngon"],
  ["double negation", "positive", "They never disappoint.", "服务真的没得挑，一点都不差"],
  ["emoji alone", "positive", "👍❤️"],
  ["emoji alone", "negative", "😠😠"],
]) {
  test(`${kind}: ${label}`, async () => {
    const results = await model.sentiment(texts);
    assert.deepEqual(
      results.map((result) => result.label),
      texts.map(() => label),
    );
  });
}

/** The label of the aspect that is found at the place of `term`. */
async function labelOfFound(text, term) {
  const { aspects } = await model.aspects(text);
  for (const { start, end, term } of aspects) assert.equal(text.slice(start, end), term);
  return aspects.find(({ start }) => start === text.lastIndexOf(term))?.label;
}

test("offsets select the term after emoji, combining marks, spaces and asterisks", async () => {
  for (const before of ["👨‍👩‍👧 😍 ", "Café crème! ".normalize("NFD"), " \t  ", "*** "]) {
    assert.equal(await labelOfFound(`${before}The pizza was delicious.`, "pizza"), "positive", before);
  }
});

test("an aspect in the last sentence of a text longer than the window is found", async () => {
  const text = `${"We arrived on Tuesday and left on Friday. ".repeat(80)}The pizza was delicious.`;
  assert.ok(await labelOfFound(text, "pizza"));
  const [named] = (await model.aspects({ text, aspects: ["pizza"] })).aspects;
  assert.deepEqual([named.label, named.start], ["positive", text.indexOf("pizza")]);
});

test("an aspect is found wherever it falls in a window", async () => {
  for (let count = 0; count < 40; count += 3) {
    const text = `${"We arrived on Tuesday and left on Friday. ".repeat(count)}The waiter was very rude.`;
    assert.equal(await labelOfFound(text, "waiter"), "negative", `after ${count} sentences`);
  }
});

test("the names of special tokens stay text", async () => {
  for (const marker of ["<mask>", "[MASK]", "[SEP]", "</s>", "$T$"]) {
    const text = `${marker} The soup was awful and I hated it. ${marker}`;
    const [soup] = (await model.aspects({ text, aspects: ["soup"] })).aspects;
    const labels = [(await model.sentiment(text)).label, soup.label, soup.start];
    assert.deepEqual(labels, ["negative", "negative", text.indexOf("soup")], marker);
  }
});

test("a script that the model does not know is unknown to every verb", async () => {
  const text = "ეს სასტუმრო ძალიან ცუდია";
  const { aspects } = await model.aspects(text);
  assert.deepEqual(
    [(await model.sentiment(text)).label, (await model.sarcasm(text)).label, aspects],
    ["unknown", "unknown", []],
  );
});
