// What is measured, and against which targets. `measure(NAME, input)` runs `page/measure.js` in a new page.

import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { inRoot } from "../scripts/lib/shell.js";
import {
  buildCommand,
  prepareDistilBert,
  prepareMiniLm,
  prepareOnnxMiniLm,
  prepareSentences,
  prepareVit,
} from "./models.js";
import { against, median, megabytes, printTable } from "./report.js";
import { readComments, readTexts } from "./texts.js";
import { scaling, verbs } from "./verbs/suites.js";

const TRANSFORMERS = "transformers.js DistilBERT";

/** `targets` holds, for each of our contenders, the least ratio to the peer by kind of text. */
async function speed({ measure, data, quick }, peer, targets) {
  const warmUp = quick ? 2 : 20;
  const counts = quick ? { sentences: 8, paragraphs: 4 } : { sentences: 300, paragraphs: 100 };
  const texts = Object.fromEntries(
    Object.entries(counts).map(([kind, n]) => [kind, readTexts(data, kind, warmUp + n)]),
  );
  const names = [...Object.keys(targets), peer];
  const times = await measure("race", { names, texts, warmUp });

  const rows = Object.keys(texts).flatMap((kind) =>
    names.map((name) => {
      const ratio = median(times[kind][peer]) / median(times[kind][name]);
      const target = targets[name]?.[kind];
      return {
        texts: `${counts[kind]} ${kind}`,
        contender: name,
        "median ms": median(times[kind][name]).toFixed(1),
        speed: `${ratio.toFixed(2)}x`,
        target: target ? against(`${target}x`, ratio >= target) : "",
      };
    }),
  );
  printTable(`One text a call, against ${peer}`, rows);
}

/** The first visit downloads; the later ones find everything cached. */
async function start({ measure, host, data, quick }) {
  const texts = readTexts(data, "sentences", quick ? 2 : 8);
  const contenders = ["undertone", TRANSFORMERS].map((name) => ({ name, times: [] }));
  for (const [visit, text] of texts.entries()) {
    for (const contender of contenders) {
      host.requests.length = 0;
      const time = await measure("firstAnswer", { name: contender.name, text });
      if (visit === 0) contender.bytes = gzippedSize(host.requests);
      else contender.times.push(time);
    }
  }
  const [ours, peer] = contenders.map(({ times }) => median(times));
  const rows = contenders.map(({ name, bytes, times }) => ({
    contender: name,
    "gzipped MB": megabytes(bytes),
    "size target": name === TRANSFORMERS ? "" : against("22 MB", bytes <= 22e6),
    "median ms from cache": median(times).toFixed(0),
    "time target": name === TRANSFORMERS ? "" : against("500 ms and the peer", ours <= 500 && ours < peer),
  }));
  printTable("Before the first answer", rows);
}

function gzippedSize(requests) {
  const harness = /^\/($|bench\/page\/|bench\/report\.js|tests\/)/;
  const served = requests.filter(({ path, status }) => status === 200 && !harness.test(path));
  const files = new Set(served.map(({ path }) => inRoot(`.${path}`)));
  return [...files].reduce((sum, file) => sum + gzipSync(readFileSync(file)).length, 0);
}

async function memory({ measure, data, quick }) {
  const paragraphs = readTexts(data, "paragraphs", quick ? 5 : 100);
  const sizes = await measure("memory", {
    [`a batch of ${paragraphs.length} paragraphs`]: paragraphs,
    "the same as one text": paragraphs.join("\n"),
  });
  const rows = Object.entries(sizes).map(([after, size]) => ({
    after,
    MB: megabytes(size),
    target: against("100 MB", size <= 100e6),
  }));
  printTable("Wasm memory of one worker", rows);
}

/** The first contender's median time over the second's must be `atMost` or `atLeast`. A third's is taken off the second's. */
async function pair({ measure, quick }, names, inputs, { atMost, atLeast }) {
  const warmUp = quick ? 2 : 20;
  const { all } = await measure("race", { names, texts: { all: inputs(warmUp + (quick ? 4 : 100)) }, warmUp });
  const [first, whole, less = 0] = names.map((name) => median(all[name]));
  const second = whole - less;
  const ratio = first / second;
  const target = atMost ? against(`at most ${atMost}x`, ratio <= atMost) : against(`${atLeast}x`, ratio >= atLeast);
  const [ms, its] = [first, second].map((time) => time.toFixed(1));
  const other = names.slice(1).join(", less ");
  return { contender: names[0], ms, against: other, "its ms": its, ratio: `${ratio.toFixed(2)}x`, target };
}

async function features(context) {
  const reviews = (count) => readTexts(context.data, "reviews", count);
  const comments = (count) => readComments(context.data, count);
  printTable("Median times of one post a call", [
    await pair(context, ["onnxruntime-web ViT", "undertone, a picture", "without it"], reviews, { atLeast: 2 }),
    await pair(context, ["6 topics", "1 topic"], reviews, { atMost: 2.5 }),
    await pair(context, ["sarcasm with a history of 20", "sentiment of comment and context"], comments, {
      atMost: 1.5,
    }),
  ]);
}

const both = (ratio) => ({ sentences: ratio, paragraphs: ratio });

/** In the order in which they run: `start` is first, while the browser's caches are empty. */
export const suites = {
  start: { prepare: [prepareDistilBert], run: start },
  minilm: {
    prepare: [prepareOnnxMiniLm, prepareMiniLm],
    run: (context) =>
      speed(context, "onnxruntime-web MiniLM", {
        "undertone MiniLM, relaxed SIMD": both(2),
        "undertone MiniLM, plain SIMD": both(1.3),
      }),
  },
  shipped: {
    prepare: [prepareDistilBert],
    run: (context) =>
      speed(context, TRANSFORMERS, { undertone: { sentences: 3.5, paragraphs: 3 }, "undertone, plain SIMD": {} }),
  },
  features: { prepare: [prepareVit], run: features },
  memory: { prepare: [], run: memory },
  verbs: { prepare: [prepareDistilBert, buildCommand], run: verbs },
  scaling: { prepare: [], run: scaling },
  webgpu: {
    prepare: [prepareOnnxMiniLm, prepareMiniLm, prepareSentences],
    run: async ({ measure, quick }) => console.log(`\n${await measure("webgpu", { quick })}`),
  },
};

/** The command against PyTorch and native onnxruntime, and the page on a large file. They take all cores for minutes, and run only when named. */
export const longSuites = {
  train: { prepare: [buildCommand], script: "native/train.py" },
  native: { prepare: [buildCommand, prepareMiniLm], script: "native/infer.py" },
  page: { prepare: [], script: "file-analysis.js" },
};
