// Files of the two cross-lingual methods, trained by the command over the tiny model.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { COMMAND } from "../../scripts/lib/rust.js";
import { inRoot, output } from "../../scripts/lib/shell.js";
import { setUp } from "../support/browser.js";
import { assertNear, temporaryFolder, TINY_MODEL, tinyReviews } from "../support/fixtures.js";

const texts = tinyReviews(120).map((text, index) => `${text} ${index}`);
const labelOf = (text) => (text.includes("great") ? "positive" : "negative");
const FILES = {
  "source.csv": ["text,label", ...texts.map((text) => `${text},${labelOf(text)}`)],
  "target.txt": texts.map((text) => text.replace("the", "a")),
  "words.tsv": ["great\tpositive", "awful\tnegative"],
  "asked.txt": tinyReviews(6),
};

for (const method of ["topic-gate", "sadan --lexicon words.tsv"]) {
  test(`a file of --method ${method} answers on both backends as in the command`, async (t) => {
    const cwd = temporaryFolder(t);
    for (const [name, lines] of Object.entries(FILES)) writeFileSync(path.join(cwd, name), lines.join("\n"));
    const command = (words, ...more) => output(COMMAND, [...words.split(" "), ...more], { cwd });
    command(`train source.csv --unlabelled target.txt --method ${method} -o model --from`, inRoot(`.${TINY_MODEL}`));
    const expected = command("sentiment asked.txt --model model").split("\n").map(JSON.parse);
    assert.deepEqual(
      expected.map(({ label }) => label),
      FILES["asked.txt"].map(labelOf),
    );

    const { page } = await setUp(t);
    for (const backend of ["cpu", "webgpu"]) {
      const results = await page.evaluate(
        async ({ texts, ...options }) => (await globalThis.undertone.load(options)).sentiment(texts),
        { model: new Uint8Array(readFileSync(path.join(cwd, "model"))), backend, texts: FILES["asked.txt"] },
      );
      assertNear(results, expected, backend);
    }
  });
}
