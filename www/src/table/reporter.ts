// The report of `crates/report`, over the rows that have been analysed or those of a saved report.

import type { Analysis } from "reader:bindings";
import type { Failure, Finding, Report, Tone } from "undertone";
import { attempt, parsed, toJson } from "./wasm.js";

export type ThemeEdit = { theme: string; praise: boolean } & (
  { action: "rename"; to: string } | { action: "drop" } | { action: "make-topic" }
);

/** The user's answer about one row: whether it complains of a topic, or what its sentiment is. */
export type Lesson = { action: "mark"; row: number; volunteered: boolean } & (
  { topic: string; complains: boolean } | { tone: Tone }
);

export type Edit = ThemeEdit | Lesson;

export const lessonsOf = (edits: readonly Edit[]) => edits.filter((edit) => edit.action === "mark");

/** What the user has made of a report. */
export interface View {
  /** Null for all; empty for the reviews without a group. */
  group: string | null;
  edits: readonly Edit[];
}

export class Reporter {
  #latest: { view: string; report: Report } | undefined;

  constructor(private readonly analysis: Analysis) {}

  /** Adds the next row: by its finding, or by an earlier row with the same text. */
  add(result: Finding | Failure | number) {
    this.#latest = undefined;
    attempt(() => {
      if (typeof result === "number") this.analysis.repeat(result);
      else this.analysis.push(result);
    });
  }

  place(days: (string | null)[], groups: string[]) {
    this.#latest = undefined;
    attempt(() => {
      this.analysis.place(toJson({ days, groups }));
    });
  }

  report({ group, edits }: View): Report {
    const view = JSON.stringify([group, edits]);
    if (this.#latest?.view !== view) {
      const [lessons, others] = [lessonsOf(edits), edits.filter(({ action }) => action !== "mark")];
      const report = parsed(() => this.analysis.report(toJson(lessons), toJson(others), group)) as Report;
      this.#latest = { view, report };
    }
    return this.#latest.report;
  }

  /** The row whose answer would teach most about a topic, or without one about the sentiment. */
  mostTelling(edits: readonly Edit[], topic: string | null): number | undefined {
    return attempt(() => this.analysis.mostTelling(toJson(lessonsOf(edits)), topic));
  }

  /** The file of all that was taught. */
  taught(edits: readonly Edit[]): Blob {
    return new Blob([attempt(() => this.analysis.taught(toJson(lessonsOf(edits))))]);
  }

  close() {
    this.analysis.free();
  }
}
