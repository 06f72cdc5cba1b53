import assert from "node:assert/strict";
import { test } from "node:test";
import { caseFile, workbook } from "./support/files.js";
import { finding } from "./support/logic.js";
import { ALL, begun, newStore } from "./support/store.js";

const REVIEWS = [
  "Soft, warm and cheap.",
  'The "large" is small;\nI sent it back',
  "Giao hàng chậm quá",
  "质量很好，价格实惠",
];
const ROWS = [
  ["Order", "Price", "Date", "Product", "Review"],
  [1001, 45000, "2025-01-15", "Shirt", REVIEWS[0]],
  [1002, 45500, "2025-01-28", "Jacket", REVIEWS[1]],
  [1003, 45000, "2025-02-13", "Shirt", REVIEWS[2]],
  [1004, 45500, "2025-02-19", "Jacket", REVIEWS[3]],
];
const quote = (cell) => (/[",;\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
const delimited = (rows, separator = ",") => rows.map((row) => row.map(quote).join(separator)).join("\n");
const records = ROWS.slice(1).map((row) => Object.fromEntries(ROWS[0].map((name, column) => [name, row[column]])));
const changed = (column, change) =>
  ROWS.map((row, index) => (index === 0 ? row : row.with(column, change(row[column], index))));

/** What the page would analyse if the user took every proposal. */
async function read(name, contents, options = {}) {
  const { store, table, groups } = await begun(new File([contents], name), options);
  const pending = store.pending(0, Infinity);
  store.record(pending.map(({ row }) => [row, finding("positive")]));
  const days = store.quotes(ALL, { label: "positive" }, 0, Infinity).quotes.map(({ date }) => date);
  return { store, table, seen: { texts: pending.map(({ post }) => post.text), days, groups } };
}

const TITLE = [["Customer reviews"], ["Exported", "2025-03-01"], []];
const VARIANTS = {
  "clean.csv": delimited(ROWS),
  "semicolons and a BOM.csv": `\uFEFF${delimited(ROWS, ";").replaceAll("\n", "\r\n")}`,
  "sep line.csv": `sep=|\n${delimited(ROWS, "|")}`,
  "tabs.tsv": delimited(ROWS, "\t"),
  "title.csv": delimited([...TITLE, ...ROWS], ";"),
  "empty rows.csv": delimited(ROWS.flatMap((row) => [row, ["", "", "", "", ""], []])),
  "joined.csv": delimited([...ROWS.slice(0, 3), ROWS[0], ...ROWS.slice(3)]),
  "no header.csv": delimited(ROWS.slice(1)),
  "unnamed index.csv": delimited(ROWS.with(0, ["", "A", "B", "C", "D"])),
  "vietnamese header.csv": delimited(ROWS.with(0, ["MÃ", "GIÁ", "NGÀY", "SẢN PHẨM", "NỘI DUNG"])),
  "day first.csv": delimited(changed(2, (date) => date.split("-").reverse().join("/"))),
  "serials.csv": delimited(changed(2, (date) => Date.parse(date) / 86_400_000 + 25569)),
  "group spellings.csv": delimited(changed(3, (name, row) => (row > 2 ? ` ${name.toUpperCase()}` : name))),
  "lines.jsonl": records.map((record) => JSON.stringify(record)).join("\r\n\r\n"),
  "array.json": JSON.stringify(records, null, 2),
  "sheets.xlsx": await workbook({ Notes: [["Read me"]], Data: [...TITLE, ...changed(2, (date) => new Date(date))] }),
};

for (const [name, contents] of Object.entries(VARIANTS)) {
  test(`${name} gives the clean file's texts, dates and groups`, async () => {
    assert.deepEqual((await read(name, contents)).seen, {
      texts: REVIEWS,
      days: records.map((record) => record.Date),
      groups: [
        ["Shirt", 2],
        ["Jacket", 2],
      ],
    });
  });
}

test("a single column is not cut at its commas, and loses no review to a header", async () => {
  const lines = ["Good, but late", "Fine", "Small, thin, dear", "Nice, thanks"];
  for (const header of [[], ["Review"], ["Our shop, March", "", "Comment"]]) {
    assert.deepEqual((await read("list.txt", [...header, ...lines].join("\n"))).seen.texts, lines);
  }
});

test("prices are not proposed as dates, nor links as reviews", async () => {
  const link = "https://shop.example/a/very/long/address/of/the/page/for/this/product";
  const { table } = await read("a.csv", `a,b,c\n45000,${link},Too small\n45600,${link}/other,Fits well`);
  assert.deepEqual(table.proposal, { text: 2, titles: [], date: null, group: null });
});

test("rows that an unquoted separator has cut are pointed out", async () => {
  const { table } = await read("a.csv", "id,review\n1,Fine\n2,Nice, but late\n3,Good");
  assert.deepEqual(
    table.faults.map(({ first, count }) => [first.code, first.value, count]),
    [["bad-cells", 3, 1]],
  );
  assert.deepEqual(table.preview[1], ["2", "Nice", " but late"]);
});

test("a title is analysed and quoted with its text", async () => {
  const { store } = await read("a.csv", caseFile("title-and-body.csv").buffer);
  const { total, quotes } = store.quotes({ ...ALL, group: "lamp" }, { label: "positive" }, 0, 1);
  assert.deepEqual(
    [total, quotes[0].line, quotes[0].title, quotes[0].text],
    [4, 3, "Awful. Do not buy", "Arrived on Tuesday."],
  );
});

test("equal texts are analysed once, and counted each time", async () => {
  const { store, seen } = await read("a.csv", "review\nGood\nBad\nGood");
  assert.deepEqual([seen.texts, store.summary(ALL).reviews], [["Good", "Bad"], 3]);
});

test("a file that cannot be read is refused with the cause, and an option mends it", async () => {
  const latin = Buffer.from("review\nCafé", "latin1");
  const strayQuote = 'id,review\n1,"Best ever\n2,Fine';
  const refusals = [
    ["a.csv", latin, "wrong-encoding"],
    ["a.csv", Buffer.from("review\nGood", "utf16le"), "wrong-encoding"],
    ["a.csv", strayQuote, "bad-quotes", 2],
    ["a.jsonl", '{"text":"Good"}\n\n{"text":', "bad-json", 3],
    ["a.csv", " \n,,\n", "empty-file"],
    ["a.xlsx", await workbook({ Sheet: [[null]] }), "empty-file"],
    ["a.xlsx", VARIANTS["sheets.xlsx"].subarray(0, 200), "bad-workbook"],
    ["a.xlsx", "not a workbook", "unsupported-file"],
    ["a.parquet", "PAR1\x15\x04\x15", "unsupported-file"],
    ["a.csv", "review\n" + "x\n".repeat(500_001), "too-many-rows", 500_000],
    ["a.csv", "x,".repeat(501), "too-many-columns", 500],
  ];
  for (const [name, contents, code, value = 0] of refusals) await assert.rejects(read(name, contents), { code, value });
  await assert.rejects(newStore().open({ name: "a.csv", size: 100e6 + 1 }, {}), { code: "file-too-large" });
  assert.deepEqual((await read("a.csv", latin, { encoding: "windows-1252" })).seen.texts, ["Café"]);
  assert.deepEqual((await read("a.csv", strayQuote, { plainQuotes: true })).seen.texts, ['"Best ever', "Fine"]);
});
