import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import Papa from "papaparse";
import { readSheet } from "read-excel-file/node";
import { findOffice } from "../../scripts/lib/office.js";
import { caseFile, file } from "./support/files.js";
import { finding, importSource, saying } from "./support/logic.js";
import { begun } from "./support/store.js";

const { en } = await importSource("i18n/en.ts");

const WORDS = { ...en.export, labels: new Map(Object.entries(en.labels)), trends: en.report.trends };

/** Exports a file, with findings for its first distinct texts. */
async function exportOf({ name, buffer }, format, findings = [], edits = []) {
  const { store } = await begun(new File([buffer], name), { topics: ["price"] });
  const pending = store.pending(0, Infinity);
  store.record(findings.map((finding, index) => [pending[index].row, finding]));
  return Buffer.from(await store.export(format, edits, WORDS).arrayBuffer());
}

const parse = (csv) => Papa.parse(csv.toString(), { delimiter: ",", skipEmptyLines: true }).data;

test("every row keeps its own cells, and no column of the user's is shadowed", async () => {
  const table = file("a.csv", "Review,score\nDear but good,5\n,1\nFar too long,2\nDear but good,4\nNot yet,");
  const findings = [
    finding("positive", ["negative"]),
    finding("unknown"),
    { error: { code: "text-too-long", message: "" } },
  ];
  assert.deepEqual(parse(await exportOf(table, "csv", findings)), [
    ["Review", "score", "Sentiment", "Score (2)", "Complaint", "price", "Complaint themes", "Praise themes"],
    ["Dear but good", "5", "Positive", "0.9", "Yes", "Negative", "", ""],
    ["", "1", "Unknown", "", "", "", "", ""],
    ["Far too long", "2", "Not analysed (text-too-long)", "", "", "", "", ""],
    ["Dear but good", "4", "Positive", "0.9", "Yes", "Negative", "", ""],
    ["Not yet", "", "Not analysed", "", "", "", "", ""],
  ]);
});

test("a workbook has each row's themes as they were edited, and a sheet with the summary", async () => {
  const table = file("a.csv", "Review\nalways late\nalways late\nalways late\ntoo many ads\ntoo many ads\nfine");
  const findings = [saying("always late", 0), saying("too many ads", 1), finding("positive")];
  const edits = [
    { action: "rename", theme: "always late", praise: false, to: "=1+1" },
    { action: "make-topic", theme: "too many ads" },
  ];
  const bytes = await exportOf(table, "xlsx", findings, edits);
  const rows = (await readSheet(bytes)).map((row) => row.slice(5, 7));
  assert.deepEqual(
    [rows[0], rows[1], rows[4]],
    [
      ["too many ads", "Complaint themes"],
      [null, "=1+1"],
      ["Negative", null],
    ],
  );
  assert.deepEqual((await readSheet(bytes, "Summary")).slice(1, 3), [
    ["Complaints", "All", 5, 6, 5 / 6, "Too little to tell", null],
    ["Complaints by theme", "=1+1", 3, 6, 0.5, "Too little to tell", "always late"],
  ]);
});

test("a cell that Excel cannot hold is refused with its row, not cut", async () => {
  const table = file("a.csv", `text\nok\n${"x".repeat(32_768)}`);
  await assert.rejects(exportOf(table, "xlsx"), { code: "cell-too-long", value: 3 });
});

test("exports in LibreOffice", async (t) => {
  const folder = mkdtempSync(path.join(os.tmpdir(), "undertone-office-"));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  const reviews = file(
    "a.csv",
    'review,price,zip,day\n质量很好,19.90,007,2025-03-31\n=1+1,-3,01234,2025-04-01\n"Giao hàng\nchậm",0.5,,',
  );
  const files = {
    "times.xlsx": caseFile("times.xlsx").buffer,
    "times-export.xlsx": await exportOf(caseFile("times.xlsx"), "xlsx"),
    "kinds.xlsx": caseFile("cell-kinds.xlsx").buffer,
    "kinds-export.xlsx": await exportOf(caseFile("cell-kinds.xlsx"), "xlsx"),
    "typed.xlsx": await exportOf(reviews, "xlsx", [finding("negative")]),
    "plain.csv": await exportOf(reviews, "csv", [finding("negative")]),
  };
  for (const [name, bytes] of Object.entries(files)) writeFileSync(path.join(folder, name), bytes);
  // Writes each cell as it is shown, in UTF-8, with quotes around every text and around no number.
  const filter = "csv:Text - txt - csv (StarCalc):44,34,76,1,,1033,true,false,true";
  const profile = `-env:UserInstallation=${pathToFileURL(path.join(folder, "profile"))}`;
  const convert = [profile, "--headless", "--convert-to", filter, "--outdir", "shown"];
  const open = (...args) => execFileSync(findOffice(), [...convert, ...args], { cwd: folder, stdio: "pipe" });
  open(...Object.keys(files).filter((name) => name.endsWith(".xlsx")));
  // Without its dialog, LibreOffice 7.4 ignores the byte-order mark by which Excel knows UTF-8.
  open("--infilter=Text - txt - csv (StarCalc):44,34,76", "plain.csv");
  const shown = (name) => readFileSync(path.join(folder, "shown", `${name}.csv`), "utf8");

  await t.test("a workbook's cells look as they did, and a merged cell fills its rows", () => {
    for (const name of ["times", "kinds"]) {
      const original = parse(shown(name));
      const product = original[0].indexOf("Product");
      if (product >= 0) original.forEach((row, index) => (row[product] ||= original[index - 1][product]));
      assert.deepEqual(
        parse(shown(`${name}-export`)).map((row) => row.slice(0, original[0].length)),
        original.map((row) => row.map((cell) => cell.replaceAll("\r", ""))),
      );
    }
  });

  await t.test("numbers and dates from a text file are numbers, codes are texts, and nothing runs", () => {
    assert.match(shown("typed"), /^"质量很好",19\.90,"007",2025-03-31,"Negative",-0\.9,"Yes",,,\n"=1\+1",-3,"01234",/m);
  });

  await t.test("CSV opens with its Chinese and Vietnamese, and nothing runs", () => {
    assert.deepEqual(
      parse(shown("plain")).map(([review]) => review),
      ["review", "质量很好", "'=1+1", "Giao hàng\nchậm"],
    );
    assert.ok(files["plain.csv"].toString().startsWith("\ufeff"));
    assert.match(shown("plain"), /,"Negative",-0\.9,/);
  });
});
