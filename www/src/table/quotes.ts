// The reviews behind a figure, a page at a time.

import type { Report, Verdict } from "undertone";
import type { Mark } from "../marks.js";
import type { Text } from "./saved.js";
import { select, type Selection, themeOf, verdictOf } from "./selection.js";

interface Quote extends Text, Pick<Verdict, "label" | "score"> {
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
  const { marks = [], quotes = [] } = themeOf(report, selection) ?? {};
  const tone = "subject" in selection && selection.subject?.kind === "praise" ? "positive" : "negative";
  const whole = textOf(0) !== undefined;
  const clauses = new Map(quotes.map(({ row, text }) => [row, text]));
  const rows = select(report, group, selection).filter((row) => whole || clauses.has(row));

  function quote(row: number): Quote {
    const { line, title = "", text } = textOf(row) ?? { line: row + 1, text: clauses.get(row) ?? "" };
    const own = marks.filter((mark) => whole && mark.row === row);
    return {
      ...verdictOf(report.rows[row]),
      line,
      title: clip(title, LONGEST_QUOTE),
      text: clip(text, Math.max(LONGEST_QUOTE, own[0]?.end ?? 0)),
      marks: own.map(({ start, end }) => ({ kind: "aspect", tone, start, end })),
    };
  }
  return { total: rows.length, quotes: rows.slice(from, from + count).map(quote), whole };
}
