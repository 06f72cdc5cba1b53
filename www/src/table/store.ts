// Holds an open file and its findings. It lives in a worker, so that the page only ever handles small pieces of them.

import type { Mark } from "../marks.js";
import { foldName } from "../names.js";
import { Problem } from "../problem.js";
import { cellText, clip, isFilled, tally } from "./cells.js";
import { type DateColumn, type Month, type Order, readDates } from "./dates.js";
import type { Separator } from "./delimited.js";
import { exportRows, type ExportWords, toCsv, toXlsx } from "./export.js";
import { type Finding, isAbout, type Subject } from "./finding.js";
import { MAX_GROUPS } from "./limits.js";
import { type Columns, proposeColumns, proposeSheet } from "./propose.js";
import { type Contents, readFile, type ReadOptions } from "./read.js";
import { isSelected, type Review, type Selection, summarise, type Summary } from "./summary.js";
import { findHeader, findOverlong, type Table, toTable, TOP_ROWS } from "./table.js";

export interface Layout {
  sheet?: number;
  /** The number of the row with the columns' names; 0 for none. */
  header?: number;
}

export interface TableInfo extends Required<Layout> {
  format: Contents["format"];
  separator: Separator | undefined;
  sheets: string[];
  /** The rows that could be the header. */
  top: { number: number; text: string }[];
  names: string[];
  rows: number;
  preview: string[][];
  proposal: Columns;
  overlong: ReturnType<typeof findOverlong>;
}

export interface DateInfo extends Pick<DateColumn, "order" | "choice" | "swapped"> {
  unread: { count: number; row: number; example: string } | null;
}

export interface GroupInfo {
  largest: [name: string, rows: number][];
  count: number;
}

export interface Job {
  column: number;
  labels: readonly string[];
  topics: readonly string[];
  /** Whether the model also finds aspects of its own. */
  find: boolean;
}

/** `done` and `total` count rows, and `share` is the part of the work that is done. */
export interface Progress {
  done: number;
  total: number;
  share: number;
}

export interface PendingText {
  id: number;
  text: string;
}

interface Quote extends Pick<Finding, "label" | "score"> {
  row: number;
  text: string;
  date: string;
  group: string;
  marks: Mark[];
}

const PREVIEW_ROWS = 4;
const LONGEST_QUOTE = 5000;
/** A text's fixed share of the work, in characters. */
const OVERHEAD = 32;

/** Gives names that differ only in case, width, spacing or a last full stop their commonest spelling. */
function unifySpellings(names: string[]): string[] {
  const commonest = new Map<string, string>();
  const unified = new Map<string, string>();
  for (const [name] of tally(names)) {
    const key = foldName(name).replace(/\.$/, "");
    if (!commonest.has(key)) commonest.set(key, name);
    unified.set(name, commonest.get(key) ?? name);
  }
  return names.map((name) => unified.get(name) ?? name);
}

export class Store {
  #contents: Contents | undefined;
  #table: Table = { names: [], rows: [], numbers: [] };
  #dateColumn: number | null = null;
  #months: (Month | null)[] = [];
  #groups: string[] = [];
  #job: Job = { column: 0, labels: [], topics: [], find: false };
  /** Each distinct text is analysed once. */
  #texts: string[] = [];
  #textOfRow: number[] = [];
  #findings: (Finding | undefined)[] = [];

  async open(file: File, options: ReadOptions): Promise<TableInfo> {
    this.#contents = await readFile(file, options);
    return this.arrange({});
  }

  /** What the layout leaves out is worked out. */
  arrange(layout: Layout): TableInfo {
    if (!this.#contents) throw new Problem("reader-stopped");
    const { format, separator, sheets } = this.#contents;
    const sheet = layout.sheet ?? proposeSheet(sheets);
    const all = sheets[sheet]?.rows ?? [];
    const header = layout.header ?? (format === "json" ? 1 : findHeader(all));
    const { names, rows } = (this.#table = toTable(all, header));
    const top = all.slice(0, TOP_ROWS).map((row, index) => {
      return { number: index + 1, text: clip(row.filter(isFilled).map(cellText).join(" · "), 50) };
    });
    return {
      format,
      separator,
      sheets: sheets.map(({ name }) => name),
      sheet,
      header,
      top: top.filter(({ text }) => text !== ""),
      names: names.map((name) => clip(name, 100)),
      rows: rows.length,
      preview: rows.slice(0, PREVIEW_ROWS).map((row) => names.map((_, column) => clip(cellText(row[column]), 120))),
      proposal: proposeColumns(this.#table),
      overlong: format === "delimited" ? findOverlong(this.#table) : null,
    };
  }

  setDates(column: number | null, chosen?: Order): DateInfo {
    const { months, unread, ...rest } = readDates(this.#column(column), chosen);
    this.#dateColumn = column;
    this.#months = months;
    return { ...rest, unread: unread && { ...unread, row: this.#table.numbers[unread.index] ?? 0 } };
  }

  setGroups(column: number | null): GroupInfo {
    this.#groups = unifySpellings(this.#column(column).map((cell) => clip(cellText(cell).trim(), 200)));
    const groups = tally(this.#groups);
    return { largest: groups.slice(0, MAX_GROUPS), count: groups.length };
  }

  /** Drops the findings so far. */
  begin(job: Job): Progress {
    const ids = new Map<string, number>();
    this.#textOfRow = this.#column(job.column).map((cell) => {
      const text = cellText(cell);
      const id = ids.get(text) ?? ids.size;
      ids.set(text, id);
      return id;
    });
    this.#job = job;
    this.#texts = [...ids.keys()];
    this.#findings = this.#texts.map(() => undefined);
    return this.record([]);
  }

  /** The next texts without a finding, from the id `from` on: about `size` characters of them. */
  pending(from: number, size: number): PendingText[] {
    const batch = [];
    for (let id = from, taken = 0; id < this.#texts.length && taken < size; id++) {
      if (this.#findings[id]) continue;
      const text = this.#texts[id] ?? "";
      batch.push({ id, text });
      taken += text.length + OVERHEAD;
    }
    return batch;
  }

  record(findings: [id: number, finding: Finding][]): Progress {
    for (const [id, finding] of findings) this.#findings[id] = finding;
    let [work, left] = [0, 0];
    for (const [id, { length }] of this.#texts.entries()) {
      work += length + OVERHEAD;
      if (!this.#findings[id]) left += length + OVERHEAD;
    }
    const done = this.#textOfRow.filter((id) => this.#findings[id]).length;
    return { done, total: this.#textOfRow.length, share: work === 0 ? 1 : 1 - left / work };
  }

  summary(group: string | null, subject?: Subject): Summary {
    return summarise(this.#reviews(group), this.#job, subject);
  }

  /** One page of the reviews behind a bar, in the file's order. */
  quotes(group: string | null, selection: Selection, from: number, count: number): { total: number; quotes: Quote[] } {
    const selected = this.#reviews(group).filter((review) => isSelected(review, selection));
    const subject = "subject" in selection ? selection.subject : undefined;
    const quotes = selected.slice(from, from + count).map(({ index, finding: { label, score, mentions } }) => {
      const row = this.#table.rows[index] ?? [];
      return {
        label,
        score,
        row: this.#table.numbers[index] ?? 0,
        text: clip(cellText(row[this.#job.column]), LONGEST_QUOTE),
        date: this.#dateColumn === null ? "" : clip(cellText(row[this.#dateColumn]), 60),
        group: this.#groups[index] ?? "",
        marks: mentions.filter((mention) => !subject || isAbout(mention, subject)).flatMap(({ marks }) => marks),
      };
    });
    return { total: selected.length, quotes };
  }

  async export(format: "csv" | "xlsx", words: ExportWords): Promise<Blob> {
    const findings = this.#textOfRow.map((id) => this.#findings[id]);
    const rows = exportRows(this.#table, findings, this.#job, words);
    if (format === "csv") return toCsv(rows, this.#contents?.separator === "semicolon" ? ";" : ",");
    return toXlsx(rows, { untyped: this.#contents?.format === "delimited", numbers: this.#table.numbers });
  }

  #column(column: number | null) {
    return column === null ? [] : this.#table.rows.map((row) => row[column]);
  }

  #reviews(group: string | null): (Review & { index: number })[] {
    const reviews = [];
    for (const [index, id] of this.#textOfRow.entries()) {
      const finding = this.#findings[id];
      if (!finding || (group !== null && this.#groups[index] !== group)) continue;
      reviews.push({ index, finding, month: this.#months[index] ?? null });
    }
    return reviews;
  }
}
