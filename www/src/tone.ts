import type { Verdict } from "undertone";
import { model } from "./model.js";

export type Tone = "negative" | "neutral" | "positive" | "none";

const POLARITIES = ["negative", "neutral", "positive"] as const;

/** What a verdict means for good or bad, as the model has it. A saved report may have other labels: there the score tells. */
export function toneOf({ label, score }: Pick<Verdict, "label" | "score">): Tone {
  const polarities = model.value?.polarities ?? {};
  const polarity = Object.hasOwn(polarities, label) ? polarities[label] : undefined;
  const known = polarity === undefined ? POLARITIES.find((each) => each === label) : POLARITIES[polarity + 1];
  if (known) return known;
  if (score === null) return "none";
  return score <= -1 / 3 ? "negative" : score >= 1 / 3 ? "positive" : "neutral";
}
