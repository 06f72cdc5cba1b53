// Holds an open file and its report. It lives in a worker, so that the page only ever handles small pieces of them.

import type { Example } from "undertone";
import { Problem } from "../problem.js";
import { type ExportWords, resultColumns } from "./export.js";
import { type Guess, type LabelColumn, labelColumns, Labelling } from "./labelling.js";
import { MAX_GROUPS } from "./limits.js";
import { type Answer, type PendingPost, type Progress, Queue } from "./queue.js";
import { clip, type Quote, quoteOf, type QuotePage, quotePage } from "./quotes.js";
import type { Columns, DateColumn, GroupColumn, Order, ReadOptions, TableInfo } from "./reader-types.js";
import { OpenFile } from "./reader.js";
import { type Edit, Reporter, type View } from "./reporter.js";
import { readSaved, type Source, sourceOf, type Text, writeSaved } from "./saved.js";
import type { Selection } from "./selection.js";
import { summarySheet } from "./summary-sheet.js";
import { summarise, type Summary } from "./summary.js";
import { attempt, type Bindings } from "./wasm.js";

export type DateInfo = Omit<DateColumn, "days">;

export interface GroupInfo {
  largest: [name: string, rows: number][];
  count: number;
}

export interface Job extends Pick<Columns, "text" | "titles"> {
  topics: string[];
  /** The file of what was taught before. */
  taught?: Uint8Array;
}

const LONGEST_GROUP = 200;
const NO_DATES: DateColumn = { days: [], order: null, choice: null, unread: null, swapped: false };
const NO_GROUPS: GroupColumn = { sizes: [], ofRow: [] };

const groupInfo = (groups: GroupInfo["largest"]) => ({ largest: groups.slice(0, MAX_GROUPS), count: groups.length });

function present<Value>(value: Value | undefined): Value {
  if (value === undefined) throw new Problem("reader-stopped");
  return value;
}

export class Store {
  readonly #start: () => Promise<Bindings>;
  #file: OpenFile | undefined;
  #days: (string | null)[] = [];
  #groups: string[] = [];
  #topics: string[] = [];
  #queue: Queue | undefined;
  #reporter: Reporter | undefined;
  #labelling: Labelling | undefined;
  /** Of a saved report. */
  #source: Source | undefined;

  /** `start` gives the wasm's bindings once it runs. */
  constructor(start: () => Promise<Bindings>) {
    this.#start = () => start().catch(() => Promise.reject(new Problem("page-incomplete")));
  }

  /** Opens a table. What the options leave out is worked out. */
  async open(file: File, options: ReadOptions): Promise<TableInfo> {
    this.#file?.close();
    this.#file = undefined;
    this.#file = await OpenFile.read(this.#start, file, options);
    return this.#file.info;
  }

  /** Null if the file is no saved report. */
  async openSaved(file: File): Promise<{ progress: Progress; groups: GroupInfo } | null> {
    const json = await readSaved(file);
    if (json === undefined) return null;
    const { Analysis } = await this.#start();
    this.#reporter = new Reporter(attempt(() => Analysis.open(json)));
    this.#source = sourceOf(json);
    const { rows, groups } = this.#reporter.report({ group: null, edits: [] });
    const sizes = groups.map(({ name, reviews }): [string, number] => [name, reviews]).sort((a, b) => b[1] - a[1]);
    const progress = { done: rows.length, total: this.#source?.rows ?? rows.length, share: 1 };
    return { progress, groups: groupInfo(sizes) };
  }

  setDates(column: number | null, chosen?: Order): DateInfo {
    const { days, ...info } = column === null ? NO_DATES : present(this.#file).dates(column, chosen);
    this.#days = days;
    this.#reporter?.place(this.#days, this.#groups);
    return info;
  }

  setGroups(column: number | null): GroupInfo {
    const { sizes, ofRow } = column === null ? NO_GROUPS : present(this.#file).groups(column);
    const groups = sizes.map(([name, rows]): [string, number] => [clip(name, LONGEST_GROUP), rows]);
    this.#groups = ofRow.map((group) => groups[group]?.[0] ?? "");
    this.#reporter?.place(this.#days, this.#groups);
    return groupInfo(groups);
  }

  /** Checks a file of what was taught, and gives the topics that it corrects. */
  async taughtTopics(taught: Uint8Array): Promise<string[]> {
    const { Analysis } = await this.#start();
    const analysis = attempt(() => new Analysis([], taught));
    const topics = analysis.topics();
    analysis.free();
    return topics;
  }

  /** Drops the findings so far. Gives the topics to ask: the job's, and those that were corrected. */
  async begin(job: Job): Promise<{ progress: Progress; topics: string[] }> {
    const { Analysis } = await this.#start();
    const analysis = attempt(() => new Analysis(job.topics, job.taught));
    this.#reporter?.close();
    this.#reporter = new Reporter(analysis);
    this.#reporter.place(this.#days, this.#groups);
    this.#topics = analysis.topics();
    this.#queue = new Queue(present(this.#file).posts(job), this.#reporter);
    return { progress: this.record([]), topics: this.#topics };
  }

  pending(from: number, size: number): PendingPost[] {
    return present(this.#queue).pending(from, size);
  }

  record(answers: Answer[]): Progress {
    return present(this.#queue).record(answers);
  }

  summary(view: View): Summary {
    return summarise(present(this.#reporter).report(view), (row) => this.#textOf(row)?.line ?? row + 1);
  }

  /** One page of the reviews behind a figure. */
  quotes(view: View, selection: Selection, from: number, count: number): QuotePage {
    const report = present(this.#reporter).report(view);
    return quotePage(report, { group: view.group, selection, from, count }, (row) => this.#textOf(row));
  }

  /** The review whose answer would teach most about a topic, or without one about the sentiment. */
  mostTelling(view: View, topic: string | null): Quote | null {
    const row = present(this.#reporter).mostTelling(view.edits, topic);
    const text = row === undefined ? undefined : this.#textOf(row);
    if (row === undefined || !text) return null;
    const selection = topic === null ? {} : { subject: { kind: "topic", name: topic } as const };
    return quoteOf(present(this.#reporter).report(view), selection, row, text);
  }

  taught(edits: readonly Edit[]): Blob {
    return present(this.#reporter).taught(edits);
  }

  labelColumns(columns: Pick<Columns, "text" | "titles">): LabelColumn[] {
    return labelColumns(present(this.#file), columns);
  }

  /** Starts to fill in a column, and gives the rows to learn from. */
  beginLabels(column: number, columns: Pick<Columns, "text" | "titles">): Example[] {
    return (this.#labelling = new Labelling(present(this.#file), column, columns)).examples();
  }

  nextLabels(guesses: Guess[], count: number): PendingPost[] {
    return present(this.#labelling).next(guesses, count);
  }

  labelCounts() {
    return present(this.#labelling).counts();
  }

  exportLabels(...args: Parameters<Labelling["export"]>): Blob {
    return present(this.#labelling).export(...args);
  }

  /** Every row of the table, also those that have no finding yet. */
  export(format: "csv" | "xlsx", edits: readonly Edit[], words: ExportWords): Blob {
    const [file, view] = [present(this.#file), { group: null, edits }];
    const added = resultColumns(file.info, present(this.#reporter).report(view), this.#topics, words);
    return format === "csv"
      ? file.csv(added)
      : file.xlsx(added, summarySheet(this.summary(view), file.info.rows, words));
  }

  /** The whole report, as a file that `openSaved` takes. */
  save(edits: readonly Edit[]): Blob {
    const report = present(this.#reporter).report({ group: null, edits });
    const texts = report.rows.flatMap((_, row) => this.#textOf(row) ?? []);
    return writeSaved(report, this.#file ? { rows: this.#file.info.rows, texts } : this.#source);
  }

  #textOf(row: number): Text | undefined {
    const post = this.#queue?.posts[row];
    return post ? { line: present(this.#file).line(row), ...post } : this.#source?.texts[row];
  }
}
