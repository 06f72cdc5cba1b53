// Times a shop's job through the built page: `node bench/file-analysis.js [--rows N] [--load-rows N] [--data DIR]`.

import { existsSync, mkdtempSync, rmSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { chromium } from "playwright-core";
import writeWorkbook from "write-excel-file/node";
import { installChromium, launchOptions } from "../scripts/lib/chromium.js";
import { readRows } from "../scripts/lib/rows.js";
import { serve } from "../scripts/lib/server.js";
import { inRoot, main, ScriptError } from "../scripts/lib/shell.js";
import { against, printTable, timed } from "./report.js";

const SETS = ["aivivn-2019", "shopee-lipstick-categories"];
const FULL_SIZE = 20_000;
const LONGEST_TASK_MS = 100;

/** The last is what the page does unless told otherwise. */
const JOBS = [
  { name: "themes alone", preset: "No topics" },
  { name: "themes and 6 topics", preset: "Shop", minutes: 4 },
];

/** `count` texts, from the sets in turn. They are distinct, since the page analyses equal texts once. */
function readReviews(data, count) {
  const sets = SETS.map((name) => {
    const source = path.resolve(data, name, "train.jsonl");
    if (!existsSync(source)) throw new ScriptError(`${source} is missing. Name the data folder with --data DIR.`);
    return readRows(source).map(({ text }) => text);
  });
  const longest = Math.max(...sets.map(({ length }) => length));
  const inTurn = Array.from({ length: longest }, (_, index) => sets.flatMap((texts) => texts[index] ?? []));
  const texts = [...new Set(inTurn.flat())];
  if (texts.length < count)
    throw new ScriptError(`The data has ${texts.length} distinct reviews; ${count} are needed.`);
  return texts.slice(0, count);
}

/** The dates, over one year, and the products are made up. Beyond the texts at hand, they repeat with a number. */
async function writeReviews(file, texts, count) {
  const rows = Array.from({ length: count }, (_, index) => [
    index + 1,
    new Date(Date.UTC(2025, 0, 1 + Math.floor((365 * index) / count))),
    `Product ${index % 12}`,
    texts[index] ?? `${texts[index % texts.length]} ${index}`,
  ]);
  await writeWorkbook([["Order", "Date", "Product", "Review"], ...rows], { dateFormat: "yyyy-mm-dd" }).toFile(file);
  return file;
}

/** Takes steps in a new page, once its model is there. Returns a row of the table for each. */
async function measure(browser, host, steps) {
  const page = await browser.newPage({ locale: "en" });
  page.setDefaultTimeout(0);
  await page.goto(`${host.origin}/www/dist/index.html#file`);
  await page.waitForSelector("#model-file:enabled, [role=alert]");
  await page.evaluate(() => {
    const note = ({ duration }) => (globalThis.longest = Math.max(globalThis.longest, duration));
    new PerformanceObserver((list) => list.getEntries().forEach(note)).observe({ type: "longtask" });
  });
  const failure = page.textContent("[role=alert]").then((message) => {
    throw new ScriptError(`The page says: ${message}`);
  });

  const rows = [];
  for (const { name, seconds: target, take } of steps) {
    await Promise.race([page.evaluate(() => (globalThis.longest = 0)), failure]);
    const seconds = (await timed(() => Promise.race([take(page), failure]))) / 1000;
    const longest = await page.evaluate(() => globalThis.longest);
    rows.push({
      step: name,
      seconds: seconds.toFixed(1),
      target: target ? against(`${target} s`, seconds <= target) : "",
      // The browser reports no task that is shorter.
      "longest task, ms": longest === 0 ? "under 50" : longest.toFixed(0),
      "task target": against(`${LONGEST_TASK_MS} ms`, longest <= LONGEST_TASK_MS),
    });
  }
  await page.close();
  return rows;
}

const opening = (file, rows) => ({
  name: `open ${rows} rows of XLSX`,
  async take(page) {
    await page.setInputFiles("#table-file", file);
    await page.waitForSelector("#start:enabled");
  },
});

const analysing = ({ name, preset, minutes }, rows) => ({
  name,
  seconds: rows === FULL_SIZE && minutes && 60 * minutes,
  async take(page) {
    if (await page.isVisible("#change")) {
      page.once("dialog", (dialog) => dialog.accept());
      await page.click("#change");
    }
    await page.click(`#presets >> text=${preset}`);
    await page.click("#start");
    await page.waitForSelector("#run[data-state=finished] ~ #report[aria-busy=false]");
  },
});

const exporting = (format) => ({
  name: `export ${format.toUpperCase()}`,
  take: (page) => Promise.all([page.waitForEvent("download"), page.click(`#export-${format}`)]),
});

/** Needs the page built. `rows` are analysed, and `loadRows` only opened. The times have targets at full size alone. */
export async function benchmarkFileAnalysis({ data, rows = FULL_SIZE, loadRows = 10 * rows }) {
  if (![rows, loadRows].every((count) => Number.isInteger(count) && count > 0))
    throw new ScriptError("--rows and --load-rows take whole numbers above 0.");
  if (!existsSync(inRoot("www/dist/index.html"))) throw new ScriptError("The page is not built. Run `npm run build`.");
  const texts = readReviews(data, rows);
  installChromium();
  const browser = await chromium.launch(launchOptions());
  const host = await serve();
  const folder = mkdtempSync(path.join(os.tmpdir(), "undertone-bench-"));
  try {
    const job = await writeReviews(path.join(folder, "job.xlsx"), texts, rows);
    const large = await writeReviews(path.join(folder, "large.xlsx"), texts, loadRows);
    const steps = [
      opening(job, rows),
      ...JOBS.map((each) => analysing(each, rows)),
      exporting("xlsx"),
      exporting("csv"),
      exporting("json"),
    ];
    const table = [
      ...(await measure(browser, host, steps)),
      ...(await measure(browser, host, [opening(large, loadRows)])),
    ];
    const machine = `Chromium ${browser.version()} on ${os.availableParallelism()} cores of ${os.cpus()[0].model}`;
    printTable(`${rows} distinct reviews through the page, ${machine}`, table);
  } finally {
    host.close();
    await browser.close();
    rmSync(folder, { recursive: true, force: true });
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const { values } = parseArgs({
    options: {
      rows: { type: "string" },
      "load-rows": { type: "string" },
      data: { type: "string", default: inRoot("../shared/data") },
    },
  });
  const [rows, loadRows] = [values.rows, values["load-rows"]].map((value) => value && Number(value));
  await main(() => benchmarkFileAnalysis({ data: values.data, rows, loadRows }));
}
