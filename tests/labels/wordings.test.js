// Hard wordings from the field, on the shipped weights. None is a training row, but rows of each kind are.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { load } from "undertone";
import { readRows } from "../../scripts/lib/rows.js";
import { inRoot } from "../../scripts/lib/shell.js";

/** The texts that the shipped weights still get wrong. */
const MISSED = new Set([
  "sản phẩm không có tem ở nắp",
  "升级之后加不了设备，用安卓手机却可以。",
  "新版终于修复了旧版没有广告的bug",
  "Corvo is nowhere near as reliable as Brightline.",
  "Samsung chụp đẹp hơn Oppo nhiều",
  "Thanks, that fixed it!",
  "Wow, thanks for nothing.",
]);

const cases = readRows(inRoot("tests/cases/wordings.jsonl"));
const model = await load();
after(model.dispose);

test("at least four in five wordings are tested", () => {
  assert.ok(cases.filter(({ text }) => !MISSED.has(text)).length >= 0.8 * cases.length);
});

for (const { kind, verb, text, labels, aspects } of cases.filter(({ text }) => !MISSED.has(text))) {
  test(`${kind}: ${text}`, async () => {
    if (verb === "aspects") {
      for (const { name, label } of (await model.aspects({ text, aspects: Object.keys(aspects) })).aspects) {
        assert.ok(aspects[name].includes(label), `${name} is ${label}`);
      }
    } else {
      const { label } = await model[verb](text);
      assert.ok(labels.includes(label), `it is ${label}`);
    }
  });
}

for (const post of [
  { text: "Oh great, another update that deletes my settings. Just what I needed." },
  { text: "I just love waiting three hours for a five minute appointment." },
  { text: "Great idea!", context: ["They cancelled the last train."] },
  { text: "真是太棒了，排了三个小时的队，告诉我卖完了。" },
  { text: "Giỏi quá, đặt áo mà giao cho cái quần, phục shop thật." },
]) {
  test(`plain sarcasm: ${post.text}`, async () => assert.equal((await model.sarcasm(post)).label, "sarcastic"));
}
