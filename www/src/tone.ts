import type { Verdict } from "undertone";

export type Tone = "negative" | "neutral" | "positive" | "none";

/** What a verdict means for good or bad, also where the model's labels are stars. Other labels have no tone. */
export function toneOf({ label, score }: Pick<Verdict, "label" | "score">): Tone {
  if (label === "negative" || label === "neutral" || label === "positive") return label;
  if (score === null) return "none";
  return score <= -1 / 3 ? "negative" : score >= 1 / 3 ? "positive" : "neutral";
}
