// In a mixed review, each opinion word has its own sign, whatever the verdict.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { load } from "undertone";

const model = await load();
after(model.dispose);

for (const [text, praise, blame] of [
  ["The food was wonderful but the service was terrible.", "wonderful", "terrible"],
  ["Terrible battery, although the screen is beautiful.", "beautiful", "Terrible"],
  ["The staff were rude. Still, a lovely room and a lovely view.", "lovely", "rude"],
  ["I hate the new layout, but search is fast now.", "fast", "hate"],
  ["The pasta was not good, and the wine was excellent.", "excellent", "good"],
  ["房间很干净，但是服务太糟糕了", "干净", "糟糕"],
  ["快递让人失望，不过衣服挺漂亮", "漂亮", "失望"],
  ["Chất lượng tuyệt vời nhưng giao hàng làm mình thất vọng", "tuyệt vời", "thất vọng"],
  ["Phòng hơi ồn ào, bù lại nhân viên thân thiện", "thân thiện", "ồn ào"],
]) {
  test(text, async () => {
    const { words } = await model.sentiment(text, { explain: true });
    const weight = (spelling) => words.find((word) => word.text.includes(spelling))?.weight;
    assert.ok(weight(praise) > 0.5 && weight(blame) < -0.5, JSON.stringify(words));
  });
}
