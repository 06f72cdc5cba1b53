// Accuracy on real feedback, through the package: `node bench/accuracy.js --data DIR [--split dev] [--model FILE]`.

import path from "node:path";
import { parseArgs } from "node:util";
import { load } from "../dist/index.js";
import { readRows } from "../scripts/lib/rows.js";
import { inRoot } from "../scripts/lib/shell.js";

const text = { type: "string" };
const { values: args } = parseArgs({ options: { data: text, model: text, split: { ...text, default: "test" } } });
const read = (name) => readRows(path.join(args.data, `${name}.jsonl`));
const sum = (values) => values.reduce((total, value) => total + value, 0);
const percent = (share) => Number((100 * share).toFixed(1));
const accuracy = (answers) => percent(answers.filter(({ label, gold }) => label === gold).length / answers.length);

/** Over ten bins of the confidence that the caller sees. */
function calibrationError(answers) {
  const [gaps, confident] = [new Array(10).fill(0), answers.filter(({ probabilities }) => probabilities)];
  for (const { label, gold, probabilities } of confident) {
    gaps[Math.min(9, Math.floor(10 * probabilities[label]))] += probabilities[label] - Number(label === gold);
  }
  return Number((sum(gaps.map(Math.abs)) / confident.length).toFixed(3));
}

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
    "its calibration error": calibrationError(texts),
    "F1 of negative topics": complaintF1(topics),
    "their calibration error": calibrationError(topics),
    "F1 by unseen names": complaintF1(unseen),
    "complaints by those": unseen.filter(({ gold }) => gold === "negative").length,
  };
}

const dot = (a, b) => a.reduce((total, value, index) => total + value * b[index], 0);

/** Multinomial logistic regression on centred unit vectors, by gradient descent. Returns the classifier. */
function fit(vectors, labels, { steps = 150, rate = 60, decay = 2e-4 } = {}) {
  const centre = vectors[0].map((_, column) => sum(vectors.map((vector) => vector[column])) / vectors.length);
  const prepare = (vector) => {
    const centred = vector.map((value, column) => value - centre[column]);
    const length = Math.sqrt(dot(centred, centred));
    return centred.map((value) => value / length);
  };
  // The weights are a sum of the examples, so their products with each other are all that a step needs.
  const [examples, classes] = [vectors.map(prepare), [...new Set(labels)]];
  const products = (vector) => examples.map((example) => dot(example, vector));
  const [gram, shares] = [examples.map(products), classes.map(() => new Float64Array(examples.length))];
  for (let step = 0; step < steps; step++) {
    const odds = gram.map((row) => shares.map((own) => Math.exp(dot(row, own))));
    odds.forEach((own, example) => {
      const total = sum(own);
      classes.forEach((label, index) => {
        const slope = (own[index] / total - Number(label === labels[example])) / examples.length;
        shares[index][example] -= rate * (slope + decay * shares[index][example]);
      });
    });
  }
  return (vector) => {
    const row = products(prepare(vector));
    const scores = shares.map((own) => dot(row, own));
    return classes[scores.indexOf(Math.max(...scores))];
  };
}

/** The mean accuracy over five draws of five examples an intent. As dev rows serve the last ten of each intent. */
async function intents(model) {
  const [train, draws] = [read("banking77/train"), [0, 1, 2, 3, 4]];
  const byIntent = [...new Set(train.map(({ label }) => label))].map((it) => train.filter(({ label }) => label === it));
  const rows = args.split === "test" ? read("banking77/test") : byIntent.flatMap((own) => own.slice(-10));
  const embed = (some) => model.embed(some.map(({ text }) => text));
  const [vectors, scores] = [await embed(rows), []];
  for (const draw of draws) {
    const spread = (own) => draws.map((index) => own[Math.floor(((5 * index + draw) * (own.length - 10)) / 25)]);
    const examples = byIntent.flatMap(spread);
    const readable = (await embed(examples))
      .map((vector, index) => [vector, examples[index].label])
      .filter(([it]) => it);
    const classify = fit(...[0, 1].map((side) => readable.map((pair) => pair[side])));
    scores.push(accuracy(vectors.map((vector, row) => ({ label: vector && classify(vector), gold: rows[row].label }))));
  }
  return sum(scores) / scores.length;
}

const [model, known, table] = [await load({ model: args.model }), trainedNames(), {}];
for (const language of ["en", "zh", "vi"]) table[language] = await feedback(model, language, known);
console.table(table);
console.log(`banking77, five examples an intent: ${(await intents(model)).toFixed(1)}`);
model.dispose();
