import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import Papa from "papaparse";
import { load } from "undertone";
import { inRoot } from "../../scripts/lib/shell.js";
import { reviews, TINY_MODEL } from "../support/fixtures.js";
import { open } from "../support/node.js";

const model = await load();
after(model.dispose);

function readCase(name) {
  const csv = readFileSync(inRoot("tests/cases/reports", `${name}.csv`), "utf8");
  const { data } = Papa.parse(csv, { header: true, skipEmptyLines: true });
  return data.map((row) => ({ text: row.Review, date: row.Date, group: row.Product }));
}

test("a report is plain JSON, and the same in workers and on the calling thread", async (t) => {
  const [rows, options] = [readCase("unlisted-top-complaint"), { topics: ["price", "delivery"] }];
  const report = await model.report(rows, options);
  assert.deepEqual(JSON.parse(JSON.stringify(report)), report);
  assert.deepEqual([report.version, report.rows.length, report.trend], [1, rows.length, "unclear"]);
  assert.match(report.headline.about[0].name, /battery/i);
  assert.deepEqual(
    report.topics.map(({ name }) => name),
    ["delivery", "price"],
  );
  assert.deepEqual(await (await open(t, { workers: 0 })).model.report(rows, options), report);
});

test("its rows agree with sentiment, and its quotes select the caller's text", async () => {
  const rows = [
    "😡😡 Lovely colour, but the battery is terrible.",
    { title: "𠮷 Avoid", text: "👨‍👩‍👧 My family hates it. The battery dies in an hour." },
    "Great kettle.",
    "The battery drains overnight, awful.",
    "",
  ];
  const report = await model.report(rows, { topics: ["battery"] });
  const complaints = [true, true, false, true, false];
  const expected = (await model.sentiment(rows)).map(({ label, score, language }, i) => ({
    ...(language && { language }),
    label,
    score,
    complaint: complaints[i],
  }));
  assert.deepEqual(report.rows, expected);
  for (const { rows: indices, quotes } of [report.themes[0], report.topics[0]]) {
    assert.deepEqual(indices, [0, 1, 3]);
    assert.ok(quotes.length >= 2);
    for (const { row, start, end, text } of quotes) assert.equal((rows[row].text ?? rows[row]).slice(start, end), text);
  }
});

test("dates as strings or as Dates give periods and trends, also for each group", async () => {
  const rows = readCase("one-product-worsens");
  const report = await model.report(rows.map((row, i) => (i % 2 ? row : { ...row, date: new Date(row.date) })));
  assert.deepEqual(report.periods[0], { start: "2025-01-01", end: "2025-01-31", reviews: 50, complaints: 9 });
  const worse = report.groups.filter(({ trend }) => trend === "worse");
  assert.deepEqual(worse, [{ name: "Product H", reviews: 30, complaints: 12, trend: "worse" }]);
});

test("a bad row gives an error in its place, and the rest go on", async () => {
  const text = "Awful.";
  const bad = [null, { text, date: "soon" }, { text, date: new Date(NaN) }, { text, date: 7 }, { text, group: 7 }];
  const good = [{ text, date: null, group: null, image: 7, aspects: 7 }, { text, date: "" }, "\ud800 Awful."];
  const report = await model.report([...bad, "a".repeat(1_000_001), ...good]);
  assert.deepEqual(
    report.rows.map((row) => row.error?.code ?? row.label),
    [...bad.map(() => "invalid-input"), "text-too-long", ...good.map(() => "negative")],
  );
  assert.deepEqual([report.reviews, report.complaints, report.periods], [3, 3, []]);
  assert.deepEqual((await model.report([])).rows, []);
});

test("bad topics and too many rows are refused before any row is read", async () => {
  const onProgress = () => assert.fail("it began");
  for (const topics of ["price", [7], [""], ["x".repeat(201)], ["price", "Price"], reviews(257)]) {
    await assert.rejects(model.report(["Awful."], { topics, onProgress }), { code: "invalid-option" });
  }
  await assert.rejects(model.report("Awful."), { code: "invalid-input" });
  await assert.rejects(model.report(new Array(500_001).fill("a"), { onProgress }), { code: "invalid-input" });
});

test("it tells its progress and can be aborted, also after the last row", async () => {
  const [rows, progress] = [reviews(60), []];
  await model.report(rows, { onProgress: (step) => progress.push(step) });
  assert.deepEqual(progress.at(-1), { done: 60, total: 60 });
  for (const from of [1, 60]) {
    const controller = new AbortController();
    const onProgress = ({ done }) => done >= from && controller.abort();
    await assert.rejects(model.report(rows, { signal: controller.signal, onProgress }), { code: "aborted" });
  }
  await assert.rejects(model.report(rows, { signal: AbortSignal.abort() }), { code: "aborted" });
  assert.equal((await model.report(["Awful."])).complaints, 1);
});

test("a model without an embedding says so, as does a disposed one", async (t) => {
  const { model: own } = await open(t, { model: inRoot(`.${TINY_MODEL}`) });
  await assert.rejects(own.report(["tea"]), { code: "unsupported-task", message: /embedding/ });
  own.dispose();
  await assert.rejects(own.report(["tea"]), { code: "disposed" });
});

test("findings give a post's sentiment, topics and clauses", async () => {
  const text = "😡 The screen is gorgeous, but the battery is terrible.";
  const { label, mentions, clauses } = await model.findings({ text, aspects: ["price", "battery"] });
  assert.equal(label, (await model.sentiment(text)).label);
  assert.deepEqual(
    mentions.map(({ topic, tone }) => [topic, tone]),
    [[1, "negative"]],
  );
  const { excerpt, tone } = clauses.at(-1);
  assert.deepEqual(
    [text.slice(excerpt.offsets.start, excerpt.offsets.end), tone],
    ["but the battery is terrible.", "negative"],
  );
});
