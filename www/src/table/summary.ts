// A report without its lists of rows, which is all that the views need. `crates/report` does the counting.

import type { Group, Report, Theme } from "undertone";

/** What a bar is about. */
export interface Subject {
  kind: "theme" | "topic" | "praise";
  name: string;
}

export interface SubjectCount extends Subject, Pick<Theme, "trend" | "new" | "inPositive" | "byPeriod"> {
  reviews: number;
  /** Of a topic: the reviews that speak of it in any tone. */
  mentions?: number;
  quotes: string[];
}

export interface Summary extends Omit<Report, "rows" | "themes" | "topics" | "praise" | "other" | "strayDates"> {
  /** Those that have been analysed. */
  rows: number;
  /** False if the model's labels say nothing of good and bad. */
  judged: boolean;
  themes: SubjectCount[];
  topics: SubjectCount[];
  praise: SubjectCount[];
  other: number;
  /** The groups that are getting worse come first, and a long list is cut. */
  groups: Group[];
  groupCount: number;
  strayDates: { count: number; examples: { line: number; date: string }[] };
}

const GROUPS_SHOWN = 12;
const STRAYS_SHOWN = 3;

export const isSubject = (a: Subject, b: Subject) => a.kind === b.kind && a.name === b.name;

function countOf(kind: Subject["kind"], theme: Theme & { mentions?: number }): SubjectCount {
  const { name, rows, quotes, trend, inPositive, byPeriod, mentions } = theme;
  const shown = { reviews: rows.length, quotes: quotes.map(({ text }) => text) };
  return { kind, name, trend, new: theme.new, inPositive, byPeriod, mentions, ...shown };
}

/** `lineOf` gives the number that a row has in the user's file. */
export function summarise(report: Report, lineOf: (row: number) => number): Summary {
  const { rows, themes, topics, praise, other, groups, strayDates } = report;
  const worse = groups.filter(({ trend }) => trend === "worse");
  const rest = groups.filter(({ trend }) => trend !== "worse").slice(0, Math.max(0, GROUPS_SHOWN - worse.length));
  const examples = strayDates.slice(0, STRAYS_SHOWN).map(({ row, date }) => ({ line: lineOf(row), date }));
  return {
    ...report,
    rows: rows.length,
    judged: report.complaints > 0 || report.labels.some(({ score }) => score !== null),
    themes: themes.map((theme) => countOf("theme", theme)),
    topics: topics.map((topic) => countOf("topic", topic)),
    praise: praise.map((theme) => countOf("praise", theme)),
    other: other.length,
    groups: [...worse, ...rest],
    groupCount: groups.length,
    strayDates: { count: strayDates.length, examples },
  };
}
