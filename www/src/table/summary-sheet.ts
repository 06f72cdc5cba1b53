// The sheet on which an exported workbook sums its rows up.

import type { Trend } from "undertone";
import type { ExportWords } from "./export.js";
import type { AddedCell, Sheet } from "./reader-types.js";
import type { SubjectCount, Summary } from "./summary.js";

/** `rows` counts those of the whole file. */
export function summarySheet(summary: Summary, rows: number, words: ExportWords): Sheet {
  const { name, header, sections, all } = words.summary;
  const line = (section: string, name: string, count: number, of: number, trend?: Trend | "new"): AddedCell[] => [
    section,
    name,
    count,
    of,
    of > 0 ? { share: count / of } : "",
    trend ? words.trends[trend] : "",
  ];
  const subject = ({ kind, name, reviews, quotes, ...each }: SubjectCount) => [
    ...line(sections[kind], name, reviews, summary.reviews, each.new ? "new" : each.trend),
    ...quotes.slice(0, 3),
  ];
  const complaints = [
    line(sections.complaints, all, summary.complaints, summary.reviews, summary.trend),
    ...[...summary.themes, ...summary.topics, ...summary.praise].map(subject),
    ...summary.groups.map((each) => line(sections.group, each.name, each.complaints, each.reviews, each.trend)),
    ...summary.periods.map((each) =>
      line(sections.period, `${each.start} – ${each.end}`, each.complaints, each.reviews),
    ),
  ];
  const labels = summary.labels.map(({ label, reviews }) =>
    line(words.columns.sentiment, words.labels.get(label) ?? label, reviews, summary.reviews),
  );
  const left = rows - summary.reviews;
  const uncounted = left > 0 ? [line(sections.uncounted, "", left, rows)] : [];
  return { name, rows: [header, ...(summary.judged ? complaints : []), ...labels, ...uncounted] };
}
