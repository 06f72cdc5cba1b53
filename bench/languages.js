// Accuracy by language, through the command: `node bench/languages.js --data DIR [--split dev] [--only reviews]`.

import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { readRows } from "../scripts/lib/rows.js";
import { COMMAND } from "../scripts/lib/rust.js";
import { inRoot } from "../scripts/lib/shell.js";

const text = { type: "string" };
const options = { data: text, only: text, split: { ...text, default: "test" }, command: { ...text, default: COMMAND } };
const { values: args } = parseArgs({ options });
const fileOf = (set, split = args.split) => path.join(args.data, set, `${split}.jsonl`);
const percent = (rows, holds) => Number(((100 * rows.filter(holds).length) / rows.length).toFixed(1));

/** Each row with the command's `result` for it. */
function ask(verb, rows) {
  const input = rows.map(({ text, aspects }) => `${JSON.stringify({ text, aspects })}\n`).join("");
  const flags = ["--input-format", "jsonl", "--format", "jsonl"];
  const lines = execFileSync(args.command, [verb, ...flags], { input, encoding: "utf8", maxBuffer: 2 ** 30 }).split(
    "\n",
  );
  return rows.map((row, index) => ({ ...row, result: JSON.parse(lines[index]) }));
}

const reviews = readRows(inRoot(`bench/languages/reviews-${args.split}.jsonl`));

/** Positive against negative, by the sign of the score. The mean of both recalls shows what a skewed set hides. */
function scoreReviews(language) {
  const texts = new Map(readRows(fileOf(`feedback-${language}`, "train")).map(({ id, text }) => [id, text]));
  const own = reviews.filter(({ lang }) => lang === language).map((row) => ({ ...row, text: texts.get(row.id) }));
  const rows = ask("sentiment", language === "en" ? readRows(fileOf("labelled-en")) : own);
  const polar = rows.filter(({ label }) => label !== "neutral");
  const isRight = ({ label, result: { score } }) => score !== null && score > 0 === (label === "positive");
  const recall = (wanted) =>
    percent(
      polar.filter(({ label }) => label === wanted),
      isRight,
    );
  return {
    reviews: percent(polar, isRight),
    "mean recall": Number(((recall("positive") + recall("negative")) / 2).toFixed(1)),
    "of three classes": percent(rows, ({ label, result }) => result.label === label),
    named: percent(rows, ({ result }) => result.language === language),
  };
}

function scoreTerms(language) {
  if (!existsSync(fileOf(`m-absa-${language}`))) return {};
  const withTerms = (row) => ({ ...row, aspects: row.aspects.filter(({ start }) => start !== undefined) });
  const rows = readRows(fileOf(`m-absa-${language}`)).map(withTerms);
  const asked = ask(
    "aspects",
    rows.filter(({ aspects }) => aspects.length > 0),
  );
  const terms = asked.flatMap(({ aspects, result }) => aspects.map((it, at) => [it.label, result.aspects[at].label]));
  return { terms: percent(terms, ([gold, label]) => gold === label) };
}

function scoreTweets(language) {
  if (!existsSync(fileOf(`tweets-${language}`))) return {};
  const rows = ask("sentiment", readRows(fileOf(`tweets-${language}`)));
  const f1 = (wanted) => {
    const [due, found] = [rows.filter((it) => it.label === wanted), rows.filter((it) => it.result.label === wanted)];
    return (200 * found.filter(({ label }) => label === wanted).length) / (due.length + found.length);
  };
  return { tweets: Number(((f1("negative") + f1("neutral") + f1("positive")) / 3).toFixed(1)) };
}

const parts = Object.entries({ reviews: scoreReviews, terms: scoreTerms, tweets: scoreTweets });
const wanted = parts.filter(([name]) => args.only?.split(",").includes(name) ?? true);
const languages = ["en", ...new Set(reviews.map(({ lang }) => lang))];
const scoresOf = (language) => Object.assign({}, ...wanted.map(([, score]) => score(language)));
console.table(Object.fromEntries(languages.map((language) => [language, scoresOf(language)])));
