import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import fc from "fast-check";
import { inRoot } from "../../scripts/lib/shell.js";
import { finding, importSource, saying } from "./support/logic.js";
import { ALL, begun, newStore } from "./support/store.js";

const { segments } = await importSource("marks.ts");

const TOPICS = ["price", "size"];
const MATTERS = ["always late", "too many ads"];

/** Begins a file of `{ date, group }`, whose texts all differ. */
async function begin(rows) {
  const lines = rows.map(({ date = "", group = "" }, row) => `this is review number ${row},${date},${group}`);
  const { store } = await begun(new File([["review,date,product", ...lines].join("\n")], "a.csv"), { topics: TOPICS });
  store.setDates(1);
  store.setGroups(2);
  return store;
}

async function analysed(rows) {
  const store = await begin(rows);
  store.record(rows.map(({ finding }, row) => [row, finding]));
  return store;
}

test("results that come early wait for the rows before them, so that a report has no holes", async () => {
  const store = await begin(["01", "02", "03", "04"].map((month) => ({ date: `2025-${month}-01` })));
  const record = (...rows) => store.record(rows.map((row) => [row, finding("negative")])).done;
  assert.equal(record(0, 2), 1);
  assert.equal(store.summary(ALL).periods.length, 1);
  assert.deepEqual(
    store.pending(0, Infinity).map(({ row }) => row),
    [1, 3],
  );
  assert.equal(record(1), 3);
});

test("few stars are a complaint, and labels that are no polarities give no count at all", async () => {
  const of = (label, score, tone = "neutral") => ({ finding: { ...finding(label), score, tone } });
  const stars = (await analysed([of("5", 0.9, "positive"), of("1", -0.9, "negative"), of("3", 0.1)])).summary(ALL);
  assert.deepEqual(
    [stars.judged, stars.complaints, stars.labels.map(({ label }) => label)],
    [true, 1, ["1", "3", "5"]],
  );
  assert.equal((await analysed([of("billing", null)])).summary(ALL).judged, false);
});

const polarity = fc.constantFrom("negative", "neutral", "positive");
const review = fc.record({
  date: fc.constantFrom("", "2025-01-31", "2025-02-01", "2025-03-15", "2025-06-30"),
  group: fc.constantFrom("", "Kettle", "Lamp"),
  finding: fc.oneof(
    fc.constant(finding("unknown")),
    fc.constantFrom(...MATTERS.map(saying)),
    fc.tuple(polarity, fc.option(polarity), fc.option(polarity)).map(([label, ...tones]) => finding(label, tones)),
  ),
});
const reviews = fc.array(review, { minLength: 1, maxLength: 60, size: "max" });
const view = fc.record({
  group: fc.constantFrom(null, "", "Lamp"),
  edits: fc.subarray([
    { action: "rename", theme: MATTERS[0], praise: false, to: MATTERS[1] },
    { action: "make-topic", theme: MATTERS[1] },
    { action: "drop", theme: MATTERS[0], praise: false },
  ]),
});

test("every figure counts exactly the reviews that a click on it opens", async () => {
  const property = fc.asyncProperty(reviews, view, async (rows, view) => {
    const store = await analysed(rows);
    const summary = store.summary(view);
    const opened = (selection) => store.quotes(view, selection, 0, 0).total;
    for (const { label, reviews } of summary.labels) assert.equal(reviews, opened({ label }));
    for (const period of summary.periods) assert.equal(period.complaints, opened({ period }));
    for (const subject of [...summary.themes, ...summary.topics]) {
      assert.equal(subject.reviews, opened({ subject }));
      assert.deepEqual(
        subject.byPeriod,
        summary.periods.map((period) => opened({ subject, period })),
      );
    }
    const rest = [{ label: "unknown" }, { other: true }, {}];
    assert.deepEqual([summary.unread, summary.other, summary.complaints], rest.map(opened));
  });
  await fc.assert(property);
});

test("a saved report opens with the same figures and reviews, and saves the same again", async () => {
  const property = fc.asyncProperty(reviews, view, async (rows, { group, edits }) => {
    const [store, again] = [await analysed(rows), newStore()];
    const saved = store.save(edits);
    await again.openSaved(new File([saved], "a.json"));
    const seen = (store, view) => [store.summary(view), store.quotes(view, {}, 0, 60)];
    assert.deepEqual(seen(again, ALL), seen(store, { group: null, edits }));
    assert.equal(again.summary({ ...ALL, group }).complaints, store.summary({ group, edits }).complaints);
    assert.equal(await again.save([]).text(), await saved.text());
  });
  await fc.assert(property, { numRuns: 30 });
});

test("a report of version 1 opens whole, and one that is damaged or newer is refused by name", async () => {
  const json = readFileSync(inRoot("tests/fixtures/report-1.json"), "utf8");
  const [store, named] = [newStore(), (text) => new File([text], "report.json")];
  await store.openSaved(named(json));
  assert.deepEqual(JSON.parse(await store.save([]).text()), JSON.parse(json));
  const { quotes, whole } = store.quotes(ALL, { subject: store.summary(ALL).themes[0] }, 0, 25);
  assert.deepEqual([quotes[0].text, whole], [JSON.parse(json).themes[0].quotes[0].text, false]);

  await assert.rejects(store.openSaved(named(json.slice(0, -9))), { code: "bad-report" });
  await assert.rejects(store.openSaved(named(json.replace('"version":1', '"version":7'))), {
    code: "newer-report",
    value: 7,
  });
  assert.equal(await store.openSaved(named('[{"text":"Good"}]')), null);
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
