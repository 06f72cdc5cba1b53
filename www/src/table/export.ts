// The columns that an export adds to the user's table.

import type { Report, ReportRow, Theme, Topic } from "undertone";
import type { Words } from "../i18n/en.js";
import { foldName } from "../names.js";
import type { Added, AddedCell, TableInfo } from "./reader-types.js";

/** In the interface's language. */
export type ExportWords = Words["export"] & { labels: Map<string, string>; trends: Words["report"]["trends"] };

/** Each row's results. The topics that were `asked` keep their order, before those that were made of themes. */
export function resultColumns(table: TableInfo, report: Report, asked: readonly string[], words: ExportWords): Added {
  const { sentiment, score, complaint, themes, praise } = words.columns;
  const place = ({ name }: Topic) => (asked.includes(name) ? asked.indexOf(name) : asked.length);
  const topics = report.topics.toSorted((a, b) => place(a) - place(b));
  const columns = [...topics.map(tonesByRow), namesByRow(report.themes), namesByRow(report.praise)];
  const label = (label = "") => words.labels.get(label) ?? label;

  function cellsOf(row: ReportRow, index: number): AddedCell[] {
    if ("error" in row) return [`${words.pending} (${row.error.code})`];
    return [
      label(row.label),
      row.score === null ? "" : Number(row.score.toFixed(3)),
      row.complaint ? words.yes : row.score === null ? "" : words.no,
      ...columns.map((column, at) => (at < topics.length ? label(column.get(index)) : (column.get(index) ?? ""))),
    ];
  }

  return {
    names: distinctNames([sentiment, score, complaint, ...topics.map(({ name }) => name), themes, praise], table.names),
    rows: [...report.rows.map(cellsOf), [words.pending]],
    ofRow: Array.from({ length: table.rows }, (_, row) => Math.min(row, report.rows.length)),
  };
}

function tonesByRow({ rows, neutralRows, positiveRows }: Topic): Map<number, string> {
  const lists = Object.entries({ negative: rows, neutral: neutralRows, positive: positiveRows });
  return new Map(lists.flatMap(([tone, rows]) => rows.map((row) => [row, tone] as const)));
}

function namesByRow(themes: Theme[]): Map<number, string> {
  const names = new Map<number, string>();
  for (const { name, rows } of themes) {
    for (const row of rows) names.set(row, names.has(row) ? `${names.get(row) ?? ""}; ${name}` : name);
  }
  return names;
}

/** Numbers those of `names` that are taken, so that no column of the user's is shadowed. */
export function distinctNames(names: string[], others: string[]): string[] {
  const taken = new Set(others.map(foldName));
  return names.map((name) => {
    let free = name;
    for (let number = 2; taken.has(foldName(free)); number++) free = `${name} (${number})`;
    taken.add(foldName(free));
    return free;
  });
}
