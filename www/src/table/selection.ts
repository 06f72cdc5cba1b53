// The rows behind a figure of a report.

import type { Period, Report, ReportRow, Theme } from "undertone";
import type { Subject } from "./summary.js";

/** A label's reviews, the complaints without a subject, or those about a subject (or anything) in a period (or all). */
export type Selection = { label: string } | { other: true } | { subject?: Subject; period?: Period };

export const verdictOf = (row: ReportRow | undefined) =>
  row && "label" in row ? row : { label: "unknown", score: null, complaint: false, date: undefined, group: undefined };

export function themeOf({ themes, topics, praise }: Report, selection: Selection): Theme | undefined {
  const subject = "subject" in selection ? selection.subject : undefined;
  return subject && { theme: themes, topic: topics, praise }[subject.kind].find(({ name }) => name === subject.name);
}

/** A subject's rows come with the most telling first, and others in the file's order. `group` is the report's. */
export function select(report: Report, group: string | null, selection: Selection): number[] {
  const verdict = (row: number) => verdictOf(report.rows[row]);
  const inGroup = () => [...report.rows.keys()].filter((row) => group === null || (verdict(row).group ?? "") === group);
  if ("label" in selection) return inGroup().filter((row) => verdict(row).label === selection.label);
  if ("other" in selection) return report.other;
  const { subject, period } = selection;
  const { marks = [], rows = [] } = themeOf(report, selection) ?? {};
  const all = subject
    ? [...new Set([...marks.map(({ row }) => row), ...rows])]
    : inGroup().filter((row) => verdict(row).complaint);
  const inPeriod = (date = "") => !period || (period.start <= date && date <= period.end);
  return all.filter((row) => inPeriod(verdict(row).date));
}
