// Texts whose label is beyond doubt, on the shipped weights.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { load } from "undertone";
import { readRows } from "../../scripts/lib/rows.js";
import { inRoot } from "../../scripts/lib/shell.js";

const CLEAR = [
  { text: "Wonderful hotel, friendly staff and a delicious breakfast.", label: "positive" },
  { text: "It broke on the first day and nobody answers my emails.", label: "negative" },
  { text: "质量非常好，物流也很快，很满意。", label: "positive" },
  { text: "东西很差，客服也不理人，太失望了。", label: "negative" },
  { text: "Sản phẩm rất tốt, đóng gói cẩn thận, mình rất thích.", label: "positive" },
  { text: "Hàng kém chất lượng, giao sai màu, rất thất vọng.", label: "negative" },
].map((row) => ({ kind: "clear", ...row }));

/** Kinds of text that trip up similar libraries, model-labelled. `not` names a label that is wrong. */
const FIELD_CASES = readRows(inRoot("tests/cases/text.jsonl"));

const model = await load();
after(model.dispose);

for (const { kind, text, label, not } of [...CLEAR, ...FIELD_CASES]) {
  test(`${kind}: ${JSON.stringify(text)}`, async () => {
    const result = await model.sentiment(text);
    if (not) assert.notEqual(result.label, not);
    else assert.equal(result.label, label, JSON.stringify(result));
  });
}

test("the end of a text longer than the window is read", async () => {
  const filler = "We arrived on Tuesday and left on Friday. ".repeat(80);
  const [good, bad] = await model.sentiment(CLEAR.slice(0, 2).map(({ text }) => filler + text));
  assert.ok(good.score > bad.score);
});
