import { existsSync } from "node:fs";
import path from "node:path";
import { readRows } from "../scripts/lib/rows.js";
import { ScriptError } from "../scripts/lib/shell.js";

/** Real English texts: sentences from film reviews, and hotel reviews of about 40 and 100 tokens. */
const KINDS = {
  sentences: { file: "sst2/test.jsonl", shortest: 20, longest: 300 },
  reviews: { file: "datafiniti-hotel/train.jsonl", shortest: 145, longest: 185 },
  paragraphs: { file: "datafiniti-hotel/train.jsonl", shortest: 350, longest: 700 },
};

/** `count` distinct texts of a kind. */
export function readTexts(data, kind, count) {
  const { file, shortest, longest } = KINDS[kind];
  const source = path.resolve(data, file);
  if (!existsSync(source)) throw new ScriptError(`${source} is missing. Name the data folder with --data DIR.`);
  const all = new Set(readRows(source).map(({ text }) => text));
  const texts = [...all].filter(({ length }) => length >= shortest && length <= longest);
  if (texts.length < count) throw new ScriptError(`${source} has ${texts.length} ${kind}; ${count} are needed.`);
  return texts.slice(0, count);
}

/** Reddit comments with their parents. Each has 20 other comments of its own as a history. */
export function readComments(data, count) {
  const [rows, others] = ["test", "train"].map((split) => readRows(path.resolve(data, `sarc-main-10k/${split}.jsonl`)));
  const history = (index) => others.slice(20 * index, 20 * (index + 1)).map(({ text }) => text);
  return rows.slice(0, count).map(({ text, context }, index) => ({ text, context, authorHistory: history(index) }));
}

const LANGUAGES = { en: "sst5/train.jsonl", zh: "zh-aspect-lasted/train.jsonl", vi: "uit-vsfc/train.jsonl" };

/** For each language: a `batch` of `count` sentences, and a `long` text of as many words. */
export function readLanguages(data, count) {
  const read = ([language, file]) => {
    const batch = readRows(path.resolve(data, file)).map(({ text }) => text);
    const all = batch.slice(0, count).join(" ");
    let words = 0;
    const segments = new Intl.Segmenter(language, { granularity: "word" }).segment(all.slice(0, 10 * count));
    for (const { index, isWordLike } of segments) {
      if (isWordLike && ++words > count) return [language, { batch: batch.slice(0, count), long: all.slice(0, index) }];
    }
    throw new ScriptError(`${file} has fewer than ${count} words.`);
  };
  return Object.fromEntries(Object.entries(LANGUAGES).map(read));
}
