// The page's logic, imported from its TypeScript source.

import fc from "fast-check";
import { runnerImport } from "vite";
import { inRoot } from "../../../scripts/lib/shell.js";

fc.configureGlobal({ seed: 20250331, numRuns: 100 });

export const importSource = async (file) => (await runnerImport(inRoot("www/src", file))).module;

export const month = (year, number) => 12 * year + number - 1;

/** A finding with this label, and `{ topic: label }` for what it mentions. */
export function finding(label, topics = {}) {
  const mentions = Object.entries(topics).map(([name, label]) => ({
    kind: "topic",
    name,
    label,
    tone: label,
    marks: [],
  }));
  return { label, score: { negative: -0.9, neutral: 0, positive: 0.9 }[label] ?? null, mentions };
}
