// What is kept of the model's answers for one text.

import type { Aspects, Failure, Sentiment } from "undertone";
import { type Mark, marksOf } from "../marks.js";
import { foldName } from "../names.js";
import { type Tone, toneOf } from "../tone.js";

/** Something that a review speaks of: one of the user's topics, or an aspect that the model found. */
interface Mention {
  kind: "topic" | "found";
  name: string;
  label: string;
  tone: Tone;
  marks: Mark[];
}

export interface Finding {
  /** The model's label, or `"unknown"` where it could not read the text. */
  label: string;
  score: number | null;
  mentions: Mention[];
  /** The error's code, if the model refused the text. */
  error?: string;
}

export interface Answers {
  sentiment: Sentiment | Failure;
  /** One aspect for each topic, in order. */
  topic?: Aspects | Failure;
  found?: Aspects | Failure;
}

export function toFinding(answers: Answers, topics: readonly string[]): Finding {
  const refused = ({ error }: Failure) => ({ label: "unknown", score: null, mentions: [], error: error.code });
  const { sentiment } = answers;
  if ("error" in sentiment) return refused(sentiment);
  const mentions: Mention[] = [];
  for (const kind of ["topic", "found"] as const) {
    const answer = answers[kind] ?? { aspects: [] };
    if ("error" in answer) return refused(answer);
    for (const [index, aspect] of answer.aspects.entries()) {
      const name = kind === "topic" ? topics[index] : foldName(aspect.term);
      if (!name || aspect.probabilities === null) continue;
      mentions.push({ kind, name, label: aspect.label, tone: toneOf(aspect), marks: marksOf(aspect) });
    }
  }
  return { label: sentiment.label, score: sentiment.score, mentions };
}

/** What a complaint is about. */
export type Subject = Pick<Mention, "kind" | "name">;

export const isAbout = (mention: Subject, { kind, name }: Subject) => mention.kind === kind && mention.name === name;

/** Without a subject: whether the review is negative as a whole, or about anything in it. */
export function complains(finding: Finding, subject?: Subject): boolean {
  if (!subject && toneOf(finding) === "negative") return true;
  return finding.mentions.some((mention) => mention.tone === "negative" && (!subject || isAbout(mention, subject)));
}
