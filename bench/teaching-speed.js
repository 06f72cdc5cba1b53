// Times `teach` and `classify` in Chromium, with the defaults: `node bench/teaching-speed.js --data DIR`.

import path from "node:path";
import { parseArgs } from "node:util";
import { chromium } from "playwright-core";
import { installChromium, launchOptions } from "../scripts/lib/chromium.js";
import { readRows } from "../scripts/lib/rows.js";
import { serve } from "../scripts/lib/server.js";

const { values: args } = parseArgs({ options: { data: { type: "string" } } });
const rows = readRows(path.join(args.data, "banking77/train.jsonl"));
const evenly = (count) => Array.from({ length: count }, (_, at) => rows[Math.floor((at * rows.length) / count)]);

async function measure({ few, many }) {
  const model = await (await import("/dist/index.js")).load();
  const [seconds, kept] = [{}, {}];
  async function time(name, work) {
    const began = performance.now();
    kept[name] = await work();
    seconds[name] = Number(((performance.now() - began) / 1000).toFixed(2));
  }
  await time("teach 50", () => model.teach(few));
  await time("teach 500", () => model.teach(many));
  await time("classify 500", () => model.classify(many, { taught: kept["teach 500"] }));
  await time("sentiment 500", () => model.sentiment(many));
  return seconds;
}

installChromium();
const [host, browser] = [await serve(), await chromium.launch(launchOptions())];
const page = await browser.newPage();
await page.goto(`${host.origin}/www/dist/icon.svg`);
const labels = [...new Set(rows.map(({ label }) => label))].slice(0, 10);
const few = labels.flatMap((wanted) => rows.filter(({ label }) => label === wanted).slice(0, 5));
console.table(await page.evaluate(measure, { few, many: evenly(500) }));
await browser.close();
host.close();
