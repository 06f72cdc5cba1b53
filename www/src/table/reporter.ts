// The report of `crates/report`, over the rows that have been analysed or those of a saved report.

import type { Analysis } from "reader:bindings";
import type { Failure, Finding, Report } from "undertone";
import { attempt, parsed, toJson } from "./wasm.js";

export type Edit = { theme: string; praise: boolean } & (
  { action: "rename"; to: string } | { action: "drop" } | { action: "make-topic" }
);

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
      this.#latest = { view, report: parsed(() => this.analysis.report(toJson(edits), group)) as Report };
    }
    return this.#latest.report;
  }

  close() {
    this.analysis.free();
  }
}
