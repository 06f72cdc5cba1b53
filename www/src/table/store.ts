// Holds an open file and its findings. It lives in a worker, so that the page only ever handles small pieces of them.

import type { Mark } from "../marks.js";
import { Problem } from "../problem.js";
import { type ExportWords, resultColumns } from "./export.js";
import { type Finding, isAbout, type Subject } from "./finding.js";
import { MAX_GROUPS } from "./limits.js";
import type { Columns, DateColumn, GroupColumn, Order, Post, ReadOptions, TableInfo } from "./reader-types.js";
import { type LoadReader, OpenFile } from "./reader.js";
import { isSelected, type Review, type Selection, summarise, type Summary } from "./summary.js";
import type { Month } from "./trend.js";

export type DateInfo = Omit<DateColumn, "months">;

export interface GroupInfo {
  largest: [name: string, rows: number][];
  count: number;
}

export interface Job extends Pick<Columns, "text" | "titles"> {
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

export interface PendingPost {
  id: number;
  post: Post;
}

interface Quote extends Pick<Finding, "label" | "score"> {
  row: number;
  title: string;
  text: string;
  date: string;
  group: string;
  marks: Mark[];
}

const LONGEST_QUOTE = 5000;
const LONGEST_GROUP = 200;
/** A post's fixed share of the work, in characters. */
const OVERHEAD = 32;
const NO_DATES: DateColumn = { months: [], order: null, choice: null, unread: null, swapped: false };
const NO_GROUPS: GroupColumn = { sizes: [], ofRow: [] };

const clip = (text: string, length: number) => (text.length > length ? `${text.slice(0, length)}…` : text);
const workOf = ({ title = "", text }: Post) => title.length + text.length + OVERHEAD;

export class Store {
  readonly #loadReader: LoadReader;
  #opened: OpenFile | undefined;
  #dateColumn: number | null = null;
  #months: (Month | null)[] = [];
  #groups: string[] = [];
  #job: Job = { text: 0, titles: [], labels: [], topics: [], find: false };
  /** Each distinct post is analysed once. */
  #posts: Post[] = [];
  #postOfRow: number[] = [];
  #findings: (Finding | undefined)[] = [];

  constructor(loadReader: LoadReader) {
    this.#loadReader = loadReader;
  }

  /** What the options leave out is worked out. */
  async open(file: File, options: ReadOptions): Promise<TableInfo> {
    this.#opened?.close();
    this.#opened = undefined;
    this.#opened = await OpenFile.read(this.#loadReader, file, options);
    return this.#opened.info;
  }

  setDates(column: number | null, chosen?: Order): DateInfo {
    const { months, ...info } = column === null ? NO_DATES : this.#file.dates(column, chosen);
    this.#dateColumn = column;
    this.#months = months;
    return info;
  }

  setGroups(column: number | null): GroupInfo {
    const { sizes, ofRow } = column === null ? NO_GROUPS : this.#file.groups(column);
    const groups = sizes.map(([name, rows]): [string, number] => [clip(name, LONGEST_GROUP), rows]);
    this.#groups = ofRow.map((group) => groups[group]?.[0] ?? "");
    return { largest: groups.slice(0, MAX_GROUPS), count: groups.length };
  }

  /** Drops the findings so far. */
  begin(job: Job): Progress {
    const ids = new Map<string, number>();
    this.#posts = [];
    this.#postOfRow = this.#file.posts(job).map((post) => {
      const key = `${post.title ?? ""}\0${post.text}`;
      const id = ids.get(key) ?? this.#posts.push(post) - 1;
      ids.set(key, id);
      return id;
    });
    this.#job = job;
    this.#findings = this.#posts.map(() => undefined);
    return this.record([]);
  }

  /** The next posts without a finding, from the id `from` on: about `size` characters of them. */
  pending(from: number, size: number): PendingPost[] {
    const batch = [];
    for (let id = from, taken = 0; id < this.#posts.length && taken < size; id++) {
      const post = this.#posts[id];
      if (!post || this.#findings[id]) continue;
      batch.push({ id, post });
      taken += workOf(post);
    }
    return batch;
  }

  record(findings: [id: number, finding: Finding][]): Progress {
    for (const [id, finding] of findings) this.#findings[id] = finding;
    let [work, left] = [0, 0];
    for (const [id, post] of this.#posts.entries()) {
      work += workOf(post);
      if (!this.#findings[id]) left += workOf(post);
    }
    const done = this.#postOfRow.filter((id) => this.#findings[id]).length;
    return { done, total: this.#postOfRow.length, share: work === 0 ? 1 : 1 - left / work };
  }

  summary(group: string | null, subject?: Subject): Summary {
    return summarise(this.#reviews(group), this.#job, subject);
  }

  /** One page of the reviews behind a bar, in the file's order. */
  quotes(group: string | null, selection: Selection, from: number, count: number): { total: number; quotes: Quote[] } {
    const selected = this.#reviews(group).filter((review) => isSelected(review, selection));
    const subject = "subject" in selection ? selection.subject : undefined;
    const quotes = selected.slice(from, from + count).map(({ index, id, finding: { label, score, mentions } }) => ({
      label,
      score,
      row: this.#file.line(index),
      title: clip(this.#posts[id]?.title ?? "", LONGEST_QUOTE),
      text: clip(this.#posts[id]?.text ?? "", LONGEST_QUOTE),
      date: this.#dateColumn === null ? "" : clip(this.#file.cell(index, this.#dateColumn), 60),
      group: this.#groups[index] ?? "",
      marks: mentions.filter((mention) => !subject || isAbout(mention, subject)).flatMap(({ marks }) => marks),
    }));
    return { total: selected.length, quotes };
  }

  /** Every row of the table, also those that have no finding yet. */
  export(format: "csv" | "xlsx", words: ExportWords): Blob {
    const results = resultColumns(this.#file.info.names, this.#findings, this.#job, words);
    return this.#file.export(format, { ...results, ofRow: this.#postOfRow });
  }

  get #file(): OpenFile {
    if (!this.#opened) throw new Problem("reader-stopped");
    return this.#opened;
  }

  #reviews(group: string | null): (Review & { index: number; id: number })[] {
    const reviews = [];
    for (const [index, id] of this.#postOfRow.entries()) {
      const finding = this.#findings[id];
      if (!finding || (group !== null && this.#groups[index] !== group)) continue;
      reviews.push({ index, id, finding, month: this.#months[index] ?? null });
    }
    return reviews;
  }
}
