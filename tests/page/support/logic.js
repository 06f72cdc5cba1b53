// The page's logic, imported from its TypeScript source.

import fc from "fast-check";
import { runnerImport } from "vite";
import { inRoot } from "../../../scripts/lib/shell.js";

fc.configureGlobal({ seed: 20250331, numRuns: 100 });

export const importSource = async (file) => (await runnerImport(inRoot("www/src", file))).module;

/** A finding with this label, and a tone or null for each topic. */
export function finding(label, tones = []) {
  const mentions = tones.flatMap((tone, topic) => (tone ? { topic, tone, strength: 0.9, clause: null } : []));
  const score = { negative: -0.9, neutral: 0, positive: 0.9 }[label] ?? null;
  return { label, score, tone: score === null ? "neutral" : label, mentions, clauses: [] };
}

/** A negative finding whose whole text says one matter. The matter is a number below 8. */
export function saying(text, matter) {
  const excerpt = { text, offsets: { start: 0, end: text.length } };
  const meaning = new Uint8Array(8).with(matter, 127);
  return { ...finding("negative"), clauses: [{ excerpt, tone: "negative", strength: 0.9, vagueness: 0, meaning }] };
}
