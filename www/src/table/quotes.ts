// The reviews behind a figure, a page at a time.

import type { Report, Verdict } from "undertone";
import type { Mark } from "../marks.js";
import type { Text } from "./saved.js";
import { select, type Selection, themeOf, verdictOf } from "./selection.js";

export interface Quote extends Text, Pick<Verdict, "label" | "score"> {
  row: number;
  date?: string;
  group?: string;
  marks: Mark[];
}

export interface QuotePage {
  total: number;
  quotes: Quote[];
  /** False if the report came without its reviews' texts, so that only its own quotes can be shown. */
  whole: boolean;
}

interface Request {
  group: string | null;
  selection: Selection;
  from: number;
  count: number;
}

const LONGEST_QUOTE = 5000;

export const clip = (text: string, length: number) => (text.length > length ? `${text.slice(0, length)}…` : text);

export function quotePage(report: Report, request: Request, textOf: (row: number) => Text | undefined): QuotePage {
  const { group, selection, from, count } = request;
  const whole = textOf(0) !== undefined;
  const clauses = new Map(themeOf(report, selection)?.quotes.map(({ row, text }) => [row, text]));
  const rows = select(report, group, selection).filter((row) => whole || clauses.has(row));
  const quote = (row: number) => {
    const text = textOf(row);
    if (text) return quoteOf(report, selection, row, text);
    return { ...quoteOf(report, selection, row, { line: row + 1, text: clauses.get(row) ?? "" }), marks: [] };
  };
  return { total: rows.length, quotes: rows.slice(from, from + count).map(quote), whole };
}

/** One review, with the clause marked for which it is in the selection. */
export function quoteOf(report: Report, selection: Selection, row: number, { line, title = "", text }: Text): Quote {
  const tone = "subject" in selection && selection.subject?.kind === "praise" ? "positive" : "negative";
  const own = themeOf(report, selection)?.marks.filter((mark) => mark.row === row) ?? [];
  return {
    ...verdictOf(report.rows[row]),
    row,
    line,
    title: clip(title, LONGEST_QUOTE),
    text: clip(text, Math.max(LONGEST_QUOTE, own[0]?.end ?? 0)),
    marks: own.map(({ start, end }) => ({ kind: "aspect", tone, start, end })),
  };
}
