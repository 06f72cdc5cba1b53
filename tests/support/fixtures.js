import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { inRoot } from "../../scripts/lib/shell.js";

export const MODEL_PATH = inRoot("models/core.safetensors");

export const TEXTS = [
  "The soup was cold and the bill was wrong.",
  "房间很干净，服务也很好。",
  "Giao hàng nhanh, đóng gói kỹ",
];

/** Distinct short texts. */
export const reviews = (count) => Array.from({ length: count }, (_, index) => `Order ${index} came late but works.`);

/** A post with every field that `sarcasm` reads. */
export const COMMENT = {
  text: "Oh great, I just love waiting in the rain.",
  context: ["They cancelled the last train."],
  authorHistory: ["Sure, because that worked so well last time.", "What could possibly go wrong?"],
  forumHistory: reviews(20),
};

/** A folder outside the checkout, which goes when the test, or the file of tests, has ended. */
export function temporaryFolder(t) {
  const folder = mkdtempSync(path.join(tmpdir(), "undertone-"));
  t.after(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** The URL of a model that is small enough for a software adapter. It knows only the words of `tinyReviews`. */
export const TINY_MODEL = "/tests/fixtures/format-1.safetensors";

export const tinyReviews = (count) =>
  Array.from({ length: count }, (_, index) => {
    const noun = ["tea", "room", "staff", "soup"][index % 4];
    return `the ${noun} was ${index % 3 === 0 ? "great" : "awful"}`;
  });

/** A copy of a model file with one weight changed. */
export function damage(bytes) {
  const copy = Buffer.from(bytes);
  copy[copy.length >> 1] ^= 0x55;
  return copy;
}

/** Asserts the form of a verdict, whatever its label. */
export function assertVerdict({ label, score, probabilities }) {
  assert.deepEqual(Object.keys(probabilities), ["negative", "neutral", "positive"]);
  const { negative, neutral, positive } = probabilities;
  assert.ok(Math.abs(negative + neutral + positive - 1) < 1e-4);
  assert.ok(Math.abs(positive - negative - score) < 1e-4);
  assert.equal(probabilities[label], Math.max(negative, neutral, positive));
}

export function assertSarcasm(result) {
  const { label, probabilities } = result;
  assert.deepEqual(Object.keys(probabilities ?? result), ["sincere", "sarcastic"]);
  assert.ok(Math.abs(probabilities.sincere + probabilities.sarcastic - 1) < 1e-4);
  assert.ok(probabilities[label] >= 0.5);
}

/** Asserts equal results, but for what the CPU's 8-bit activations do to the numbers. */
export function assertNear(actual, expected, path = "results") {
  if (typeof expected === "number")
    assert.ok(Math.abs(actual - expected) < 0.05, `${path}: ${actual}, not ${expected}`);
  else if (typeof expected !== "object" || expected === null) assert.equal(actual, expected, path);
  else {
    assert.deepEqual(Object.keys(actual), Object.keys(expected), path);
    for (const key of Object.keys(expected)) assertNear(actual[key], expected[key], `${path}.${key}`);
  }
}
