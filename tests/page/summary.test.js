import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { finding, importSource, month } from "./support/logic.js";

const { isSelected, summarise } = await importSource("table/summary.ts");
const { findTrend } = await importSource("table/trend.ts");
const { segments } = await importSource("marks.ts");

const JOB = { labels: ["negative", "neutral", "positive"], topics: ["price", "size"] };
const JANUARY = month(2025, 1);

test("complaints inside happy reviews count, and a month without reviews keeps its place", () => {
  const reviews = [
    { month: JANUARY, finding: finding("positive", { size: "negative", price: "positive" }) },
    { month: JANUARY, finding: finding("positive") },
    { month: JANUARY + 2, finding: finding("negative", { size: "negative" }) },
    { month: null, finding: finding("negative") },
    { month: JANUARY, finding: finding("unknown") },
  ];
  const { read, unread, undated, complaints, inHappy, topics, months } = summarise(reviews, JOB);
  assert.deepEqual([read, unread, undated, complaints, inHappy], [4, 1, 1, 3, 1]);
  assert.deepEqual(
    topics.map(({ name, mentions, complaints, inHappy }) => [name, mentions, complaints, inHappy]),
    [
      ["size", 2, 2, 1],
      ["price", 1, 0, 0],
    ],
  );
  assert.deepEqual(
    months.map(({ reviews, complaints }) => `${complaints}/${reviews}`),
    ["1/2", "0/0", "1/1"],
  );
});

test("few stars are a complaint, and labels that are no polarities give no count at all", () => {
  const of = (label, score) => ({ month: null, finding: { label, score, mentions: [] } });
  assert.equal(
    summarise([of("1", -0.9), of("3", 0.1), of("5", 0.9)], { labels: ["1", "3", "5"], topics: [] }).complaints,
    1,
  );
  assert.equal(summarise([of("billing", null)], { labels: ["billing"], topics: [] }).complaints, null);
});

test("a trend is named only where chance does not explain it", () => {
  const direction = (...counts) =>
    findTrend(counts.map(([complaints, reviews], month) => ({ month, complaints, reviews })))?.direction;
  assert.equal(direction([10, 100]), undefined);
  assert.equal(direction([0, 2], [2, 2]), "unclear");
  assert.equal(direction([10, 100], [14, 100]), "unclear");
  assert.equal(direction([10, 100], [0, 0], [30, 100]), "worse");
  assert.equal(direction([0, 900], ...Array(3).fill([30, 100]), ...Array(3).fill([15, 100])), "better");
});

const polarity = fc.constantFrom(...JOB.labels);
const review = fc.record({
  month: fc.option(fc.integer({ min: JANUARY, max: JANUARY + 7 })),
  finding: fc
    .tuple(
      fc.constantFrom(...JOB.labels, "unknown"),
      fc.record({ price: polarity, size: polarity }, { requiredKeys: [] }),
    )
    .map(([label, topics]) => finding(label, label === "unknown" ? {} : topics)),
});
const reviews = fc.array(review, { maxLength: 60, size: "max" });

test("every bar counts exactly the reviews that a click on it opens", () => {
  const subjects = fc.constantFrom(undefined, { kind: "topic", name: "size" });
  fc.assert(
    fc.property(reviews, subjects, (all, subject) => {
      const summary = summarise(all, JOB, subject);
      const opened = (selection) => all.filter((each) => isSelected(each, selection)).length;
      for (const { label, count } of summary.split) assert.equal(count, opened({ label }));
      for (const topic of summary.topics) assert.equal(topic.complaints, opened({ subject: topic }));
      for (const { month, complaints } of summary.months) assert.equal(complaints, opened({ month, subject }));
      assert.equal(summary.unread, opened({ label: "unknown" }));
    }),
  );
});

test("the counts add up, whatever the order of the rows", () => {
  const sum = (items, key) => items.reduce((total, item) => total + item[key], 0);
  fc.assert(
    fc.property(reviews, (all) => {
      const summary = summarise(all, JOB);
      assert.equal(sum(summary.split, "count") + summary.unread, all.length);
      assert.equal(sum(summary.months, "reviews") + summary.undated, summary.read);
      assert.ok(summary.topics[0].complaints >= summary.topics[1].complaints);
      assert.deepEqual(summarise(all.toReversed(), JOB), summary);
    }),
  );
});

test("marks never lose or repeat a piece of the text", () => {
  const mark = fc.record({ kind: fc.constantFrom("aspect", "opinion"), start: fc.nat(14), end: fc.nat(14) });
  fc.assert(
    fc.property(fc.string(), fc.array(mark), (text, marks) => {
      assert.equal(
        segments(text, marks)
          .map((piece) => piece.text)
          .join(""),
        text,
      );
    }),
  );
});
