// Names are judged on the whole text, and come with their evidence.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { load } from "undertone";

const model = await load();
after(model.dispose);

const judge = async (text, name, more) => (await model.aspects({ text, aspects: [name], ...more })).aspects[0];

test("every mention counts, not only the first ones", async () => {
  const [praise, complaint] = ["The battery is great. ", "The battery is terrible. "];
  assert.equal((await judge(praise.repeat(8) + complaint.repeat(30), "battery")).label, "negative");
  assert.equal((await judge(complaint.repeat(8) + praise.repeat(30), "battery")).label, "positive");
});

test("an implied topic is found anywhere in a long story, with its clause", async () => {
  const story = [
    "We drove up on Friday after work, since my sister was getting married in the old chapel by the river.",
    "The children slept most of the way, and we stopped once for petrol and sandwiches.",
    "On Saturday we walked along the harbour and met some cousins whom I had not seen for years.",
    "In the afternoon it rained, so we went to the museum of local history and bought postcards.",
    "My brother gave a speech at the dinner, and afterwards the band played until eleven.",
  ];
  const complaint = "We could hear every word from the room next door and hardly slept.";
  for (const parts of [
    [complaint, ...story],
    [...story, complaint],
    [...story, ...story, complaint, ...story],
  ]) {
    const text = parts.join(" ");
    const { label, start, clause } = await judge(text, "noise");
    assert.deepEqual([label, start, clause.text], ["negative", null, complaint]);
    assert.equal(text.slice(clause.start, clause.end), complaint);
  }
});

test("each topic gets its own clause", async () => {
  for (const [text, clauses] of [
    ["It arrived a week late, but the sound is wonderful.", { delivery: "late", "audio quality": "sound" }],
    ["东西等了半个月才到，不过音质确实很好。", { 物流: "半个月", 音效: "音质" }],
    ["Đợi hai tuần mới nhận được hàng, nhưng nghe nhạc rất hay.", { "giao hàng": "hai tuần", "âm thanh": "nghe nhạc" }],
  ]) {
    for (const { name, clause } of (await model.aspects({ text, aspects: Object.keys(clauses) })).aspects) {
      const shown = Object.values(clauses).filter((words) => clause?.text.includes(words));
      assert.deepEqual(shown, [clauses[name]], name);
    }
  }
});

test("a person's name keeps its offsets", async () => {
  const { label, term, start, end } = await judge("Saturday with Mia at the lake", "Mia");
  assert.deepEqual([term, start, end], ["Mia", 14, 17]);
  assert.notEqual(label, "absent");
});

test("a topic's word in another sense gets no offsets", async () => {
  const { label, start } = await judge("Mình đánh giá sản phẩm này ba sao. Bán đắt quá, chỗ khác rẻ hơn nhiều.", "giá");
  assert.deepEqual([label, start], ["negative", null]);
});

test("a title is read with its text, and offsets stay in the text", async () => {
  const post = { title: "Terrible battery", text: "Bought it in May. The screen is lovely." };
  assert.equal((await model.sentiment({ ...post, text: "Bought it in May." })).label, "negative");
  const found = (await model.aspects(post)).aspects.map(({ term, label, start }) => [term, label, start]);
  assert.deepEqual(found, [
    ["battery", "negative", null],
    ["screen", "positive", post.text.indexOf("screen")],
  ]);
});
