import assert from "node:assert/strict";
import { inRoot } from "../../scripts/lib/shell.js";

export const MODEL_PATH = inRoot("models/core.safetensors");

export const TEXTS = [
  "The soup was cold and the bill was wrong.",
  "房间很干净，服务也很好。",
  "Giao hàng nhanh, đóng gói kỹ",
];

/** Distinct short texts. */
export const reviews = (count) => Array.from({ length: count }, (_, index) => `Order ${index} came late but works.`);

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
