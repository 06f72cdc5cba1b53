// Every verb through every interface, and how time and memory grow with the input.

import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { against, megabytes, printTable } from "../report.js";
import { readLanguages, readTexts } from "../texts.js";
import { driveCommand } from "./command.js";
import { inNode } from "./node.js";
import { OPERATIONS } from "./operations.js";

export async function verbs({ measure, data, quick }) {
  const texts = readLanguages(data, quick ? 50 : 5000);
  const folder = path.resolve(data, "mvsa-single/images");
  const pictureFile = path.join(folder, readdirSync(folder).sort()[0]);
  const shared = { texts, pictureFile, picture: [...readFileSync(pictureFile)], seconds: 3 };
  const interfaces = {
    browser: (input) => measure("drive", input),
    Node: (input) => inNode("drive", input),
    command: driveCommand,
  };
  const rows = [];
  const add = (operation, through, { cold, peak, ...languages }) => {
    const each = (kind, format) => Object.values(languages).map((it) => (it[kind] ? format(it[kind]) : "none"));
    rows.push({
      operation,
      through,
      "first answer, ms": cold.toFixed(0),
      "a sentence, ms": each("sentence", (ms) => ms.toFixed(1)).join(" / "),
      "5,000 words, s": each("long", (ms) => (ms / 1000).toFixed(2)).join(" / "),
      "batch, posts a second": each("batch", (rate) => rate.toFixed(0)).join(" / "),
      "peak MB": peak ? megabytes(peak) : "",
    });
  };
  for (const name of Object.keys(OPERATIONS)) {
    for (const [through, drive] of Object.entries(interfaces)) add(name, through, await drive({ name, ...shared }));
    if (name === "sentiment") add(name, "transformers.js", await measure("drivePeer", shared));
  }
  printTable(
    `${Object.keys(texts).join(" / ")}, on all cores. A batch is cut to about ${shared.seconds} s of work`,
    rows,
  );
}

export async function scaling({ measure, data, quick }) {
  const sentences = readLanguages(data, 5000).en.batch;
  const first = (count) => sentences.slice(0, quick ? count / 5 : count);
  const [text] = readTexts(data, "paragraphs", 1);
  const inputs = {
    "sentiment, 200 sentences as one text": (n) => ({ verb: "sentiment", posts: first(200 * n).join(" ") }),
    "aspects, 200 sentences as one text": (n) => ({ verb: "aspects", posts: first(200 * n).join(" ") }),
    "sarcasm, 200 sentences as one text": (n) => ({ verb: "sarcasm", posts: first(200 * n).join(" ") }),
    "embed, 200 sentences as one text": (n) => ({ verb: "embed", posts: first(200 * n).join(" ") }),
    "sentiment, a batch of 200": (n) => ({ verb: "sentiment", posts: first(200 * n) }),
    "aspects, 25 names": (n) => ({
      verb: "aspects",
      posts: { text, aspects: first(25 * n).map((name) => name.slice(0, 12)) },
    }),
    "sarcasm, a history of 20": (n) => ({ verb: "sarcasm", posts: { text, authorHistory: first(20 * n) } }),
  };
  const rows = Object.entries(inputs).map(([input, make]) => {
    const [usual, large] = [1, 10].map((times) => inNode("once", make(times)));
    return {
      input,
      ms: usual.ms.toFixed(0),
      "time at ten times the size": `${(large.ms / usual.ms).toFixed(1)}x`,
      "peak MB": `${megabytes(usual.peak)}, then ${megabytes(large.peak)}`,
    };
  });
  printTable("In Node, on one worker", rows);

  const [one, two] = await measure("spread", { posts: first(2000), workers: [1, 2] });
  printTable("Posts a second in a browser, without COOP or COEP", [
    {
      "1 worker": one.toFixed(0),
      "2 workers": two.toFixed(0),
      ratio: `${(two / one).toFixed(2)}x`,
      target: against("1.7x", two >= 1.7 * one),
    },
  ]);
}
