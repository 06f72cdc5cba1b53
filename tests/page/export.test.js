import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { strFromU8, unzipSync } from "fflate";
import Papa from "papaparse";
import { readSheet } from "read-excel-file/universal";
import { finding, importSource } from "./support/logic.js";

const { exportRows, toCsv, toXlsx } = await importSource("table/export.ts");
const { en } = await importSource("i18n/en.ts");

const WORDS = { ...en.export, labels: new Map(Object.entries(en.labels)) };
const TYPED = { untyped: false, numbers: [] };

const awkward = fc.constantFrom(..."=+-@\t\r\n \",;'<&\x01", "1", "SUM(A1)", "_x0041_", "constructor", "好", "ệ", "😀");
const cell = fc.string({ unit: awkward, minLength: 1, maxLength: 5 });
const table = fc.array(fc.tuple(cell, cell), { minLength: 1, maxLength: 8 });

test("every row keeps its own cells, and no column of the user's is shadowed", () => {
  const rows = [["Dear but good", 5], ["Not yet"], ["", 1], ["Far too long", 2]];
  const findings = [
    finding("positive", { price: "negative" }),
    undefined,
    finding("unknown"),
    { ...finding("unknown"), error: "text-too-long" },
  ];
  assert.deepEqual(
    exportRows({ names: ["Review", "score"], rows }, findings, { topics: ["price"], find: false }, WORDS),
    [
      ["Review", "score", "Sentiment", "Score (2)", "Complaint", "price"],
      ["Dear but good", 5, "Positive", 0.9, "Yes", "Negative"],
      ["Not yet", null, "Not analysed", null, null, null],
      ["", 1, "Unknown", null, null, null],
      ["Far too long", 2, "Not analysed (text-too-long)", null, null, null],
    ],
  );
});

test("CSV keeps every text, and lets none start a formula", () =>
  fc.assert(
    fc.asyncProperty(table, fc.constantFrom(",", ";"), async (rows, delimiter) => {
      const read = Papa.parse(await toCsv(rows, delimiter).text(), { delimiter, newline: "\r\n" }).data.flat();
      for (const [index, original] of rows.flat().entries()) {
        assert.ok([original, `'${original}`].includes(read[index]));
        assert.ok(!/^\s*[=+\-@]/.test(read[index]) || /^-[\d,]+$/.test(read[index]), read[index]);
      }
    }),
  ));

test("CSV has a BOM, and numbers that its region's Excel reads", async () => {
  const written = async (delimiter) =>
    Buffer.from(await toCsv([[-0.5, new Date("2025-03-31")]], delimiter).arrayBuffer()).toString();
  assert.equal(await written(","), "\uFEFF-0.5,2025-03-31\r\n");
  assert.equal(await written(";"), "\uFEFF-0,5;2025-03-31\r\n");
});

test("XLSX keeps every text exactly, and holds no formula", () =>
  fc.assert(
    fc.asyncProperty(table, async (rows) => {
      const bytes = await (await toXlsx(rows, TYPED)).arrayBuffer();
      assert.deepEqual(await readSheet(bytes, { trim: false }), rows);
      assert.doesNotMatch(strFromU8(unzipSync(new Uint8Array(bytes))["xl/worksheets/sheet1.xml"]), /<f[ >]/);
    }),
  ));

test("XLSX keeps dates and numbers, and the digits of codes", async () => {
  const row = [new Date("2025-03-31"), 1.5, true, "5", "2025-03-31", "2025-02-30", "007", "12345678901234567890"];
  const [, read] = await readSheet(await toXlsx([[..."abcdefgh"], row], { ...TYPED, untyped: true }));
  assert.deepEqual(read, row.with(3, 5).with(4, row[0]));
});

test("a cell that Excel cannot hold is refused with its row, not cut", () => {
  assert.throws(() => toXlsx([["a"], ["x".repeat(32_768)]], { ...TYPED, numbers: [7] }), {
    code: "cell-too-long",
    value: 7,
  });
});
