// Which pieces of a text are highlighted.

import type { Aspect } from "undertone";
import type { Tone } from "./tone.js";

export interface Mark {
  kind: "aspect" | "opinion";
  tone: Tone;
  start: number;
  end: number;
}

export function marksOf(aspect: Aspect, tone: Tone): Mark[] {
  const { start, end } = aspect;
  const opinions = aspect.opinions.map(({ start, end }): Mark => ({ kind: "opinion", tone, start, end }));
  return start === null || end === null ? opinions : [{ kind: "aspect", tone, start, end }, ...opinions];
}

/** Cuts a text into pieces that add up to it. Of two marks that overlap, the earlier one wins. */
export function segments(text: string, marks: readonly Mark[]): { text: string; mark?: Mark }[] {
  const pieces = [];
  let position = 0;
  for (const mark of marks.toSorted((a, b) => a.start - b.start || a.kind.localeCompare(b.kind))) {
    if (mark.start < position || mark.end > text.length || mark.end <= mark.start) continue;
    pieces.push({ text: text.slice(position, mark.start) }, { text: text.slice(mark.start, mark.end), mark });
    position = mark.end;
  }
  return [...pieces, { text: text.slice(position) }];
}
