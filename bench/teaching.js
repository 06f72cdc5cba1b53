// `teach` and `classify` through the package: `node bench/teaching.js --data DIR`. Five examples a label, drawn by seed.
// With `--draws FILE`, it also writes the draws, for `bench/native/setfit_peer.py`.

import { writeFileSync } from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { load } from "../dist/index.js";
import { readRows } from "../scripts/lib/rows.js";
import { calibrationError } from "./calibration.js";

const { values: args } = parseArgs({ options: { data: { type: "string" }, draws: { type: "string" } } });
const read = (name) => readRows(path.join(args.data, `${name}.jsonl`));
const mean = (values) => values.reduce((total, value) => total + value, 0) / values.length;
const share = (rows, holds) => 100 * mean(rows.map((row) => Number(holds(row))));

/** Fisher and Yates's shuffle, on Lehmer's generator. */
function shuffled(items, seed) {
  const result = [...items];
  for (let last = result.length - 1, state = 12_345 * (seed + 1); last > 0; last--) {
    const other = (state = (state * 48_271) % 2_147_483_647) % (last + 1);
    [result[last], result[other]] = [result[other], result[last]];
  }
  return result;
}

function draw(set, count, seed) {
  const train = read(`${set}/train`).filter(({ label }) => label !== "other");
  const labels = shuffled(new Set(train.map(({ label }) => label)), seed).slice(0, count);
  const own = (wanted) => train.filter(({ label }) => label === wanted);
  const test = read(`${set}/test`).filter(({ label }) => label === "other" || labels.includes(label));
  return { examples: labels.flatMap((label) => shuffled(own(label), seed).slice(0, 5)), test };
}

async function score(model, { examples, test }) {
  const began = performance.now();
  const taught = await model.teach(examples);
  const seconds = (performance.now() - began) / 1000;
  const results = await model.classify(test, { taught });
  const rows = test.map((row, index) => ({ ...row, result: results[index] }));
  const [inside, outside] = [false, true].map((out) => rows.filter(({ label }) => (label === "other") === out));
  const likeliest = ({ probabilities }) =>
    taught.labels.reduce((best, label) => (probabilities?.[label] > probabilities?.[best] ? label : best));
  return {
    accuracy: share(inside, ({ label, result }) => result.label === label),
    "without other": share(inside, ({ label, result }) => likeliest(result) === label),
    expected: 100 * taught.accuracy,
    "out of scope": share(outside, ({ result }) => result.label === "other"),
    "calibration error": 100 * calibrationError(inside.map(({ label, result }) => ({ ...result, gold: label }))),
    seconds,
  };
}

const draws = {
  "banking77, ten": [0, 1, 2, 3, 4].map((seed) => draw("banking77", 10, seed)),
  "banking77, all": [0, 1].map((seed) => draw("banking77", 77, seed)),
  clinc150: [0, 1].map((seed) => draw("clinc150", 150, seed)),
};
if (args.draws) writeFileSync(args.draws, JSON.stringify(draws));
const [model, table] = [await load(), {}];
for (const [name, own] of Object.entries(draws)) {
  const scores = [];
  for (const each of own) scores.push(await score(model, each));
  const means = Object.keys(scores[0]).map((key) => [key, Number(mean(scores.map((it) => it[key])).toFixed(1))]);
  table[name] = Object.fromEntries(means);
}
console.table(table);
model.dispose();
