// Accuracy on real feedback, through the package: `node bench/accuracy.js --data DIR [--split dev] [--model FILE]`.

import path from "node:path";
import { parseArgs } from "node:util";
import { load } from "../dist/index.js";
import { readRows } from "../scripts/lib/rows.js";
import { inRoot } from "../scripts/lib/shell.js";
import { calibrationError } from "./calibration.js";

const text = { type: "string" };
const { values: args } = parseArgs({ options: { data: text, model: text, split: { ...text, default: "test" } } });
const read = (name) => readRows(path.join(args.data, `${name}.jsonl`));
const percent = (share) => Number((100 * share).toFixed(1));
const accuracy = (answers) => percent(answers.filter(({ label, gold }) => label === gold).length / answers.length);

function complaintF1(answers) {
  const [found, due] = ["label", "gold"].map((side) => answers.filter((answer) => answer[side] === "negative"));
  return percent((2 * found.filter(({ gold }) => gold === "negative").length) / (found.length + due.length));
}

/** Every topic name that the shipped model's real feedback was trained with. */
function trainedNames() {
  const listed = ["en", "zh", "vi", "other"].flatMap((language) => read(`labelled-${language}/train`));
  const files = ["en-1", "en-2", "zh-1", "zh-2", "vi-1", "vi-2", "other"];
  const lists = files.flatMap((name) => readRows(inRoot(`models/labels/topics-${name}.jsonl`)));
  const names = [
    ...listed.flatMap(({ aspects }) => aspects.map(({ term }) => term)),
    ...lists.flatMap(({ names = {} }) => Object.values(names).flat()),
  ];
  return new Set(names.map((name) => name.toLowerCase()));
}

async function feedback(model, language, known) {
  const rows = read(`labelled-${language}/${args.split}`);
  const whole = await model.sentiment(rows.map(({ text }) => text));
  const texts = whole.map((result, index) => ({ ...result, gold: rows[index].label }));
  const asked = await model.aspects(rows.map((row) => ({ text: row.text, aspects: row.aspects.map((it) => it.term) })));
  const topics = asked.flatMap(({ aspects }, row) =>
    aspects.map((aspect, index) => ({ ...aspect, gold: rows[row].aspects[index].label })),
  );
  const unseen = topics.filter(({ name }) => !known.has(name.toLowerCase()));
  return {
    sentiment: accuracy(texts),
    "its calibration error": Number(calibrationError(texts).toFixed(3)),
    "F1 of negative topics": complaintF1(topics),
    "their calibration error": Number(calibrationError(topics).toFixed(3)),
    "F1 by unseen names": complaintF1(unseen),
    "complaints by those": unseen.filter(({ gold }) => gold === "negative").length,
  };
}

const [model, known, table] = [await load({ model: args.model }), trainedNames(), {}];
for (const language of ["en", "zh", "vi"]) table[language] = await feedback(model, language, known);
console.table(table);
model.dispose();
