// A column of labels that is partly filled: the rows to learn from, those to fill in, and the export of both.

import type { Example } from "undertone";
import type { Words } from "../i18n/en.js";
import { distinctNames } from "./export.js";
import { MAX_LABELS } from "./limits.js";
import type { PendingPost } from "./queue.js";
import type { Added, Columns, GroupColumn, Post, Sheet } from "./reader-types.js";
import type { OpenFile } from "./reader.js";

/** What the model made of a row without a label. */
export interface Guess {
  row: number;
  label: string;
  /** Null where it could not read the row. */
  confidence: number | null;
}

export interface LabelColumn {
  column: number;
  filled: number;
  empty: number;
}

const blanksOf = ({ sizes }: GroupColumn) => sizes.find(([name]) => name === "")?.[1] ?? 0;

/** The columns with empty cells, whose other cells repeat a few values. */
export function labelColumns(file: OpenFile, { text, titles }: Pick<Columns, "text" | "titles">): LabelColumn[] {
  const others = [...file.info.names.keys()].filter((column) => column !== text && !titles.includes(column));
  return others.flatMap((column) => {
    const groups = file.groups(column);
    const [empty, labels] = [blanksOf(groups), groups.sizes.length - 1];
    const filled = file.info.rows - empty;
    return empty > 0 && labels >= 2 && labels <= MAX_LABELS && filled > labels ? { column, filled, empty } : [];
  });
}

export class Labelling {
  readonly #posts: Post[];
  /** Each row's own, in its commonest spelling; empty where it has none. */
  readonly #labels: string[];
  readonly #guesses = new Map<number, Guess>();

  constructor(
    private readonly file: OpenFile,
    private readonly column: number,
    columns: Pick<Columns, "text" | "titles">,
  ) {
    const { sizes, ofRow } = file.groups(column);
    this.#labels = ofRow.map((group) => sizes[group]?.[0] ?? "");
    this.#posts = file.posts(columns);
  }

  examples(): Example[] {
    return this.#posts.flatMap((post, row) => {
      const label = this.#labels[row];
      return label ? { ...post, label } : [];
    });
  }

  /** Keeps some guesses, and gives the next rows that have neither a label nor a guess. */
  next(guesses: Guess[], count: number): PendingPost[] {
    for (const guess of guesses) this.#guesses.set(guess.row, guess);
    const batch = [];
    for (let row = (guesses.at(-1)?.row ?? -1) + 1, post; batch.length < count && (post = this.#posts[row]); row++) {
      if (!this.#labels[row] && !this.#guesses.has(row)) batch.push({ row, post });
    }
    return batch;
  }

  /** How many rows were given each label, the commonest first. */
  counts(): [label: string, rows: number][] {
    const counts = new Map<string, number>();
    for (const { label } of this.#guesses.values()) counts.set(label, (counts.get(label) ?? 0) + 1);
    return [...counts].sort((a, b) => b[1] - a[1]);
  }

  /** The user's own column stays as it is. A filled row has no confidence. */
  export(format: "csv" | "xlsx", accuracy: number, words: Words["completion"]["export"]): Blob {
    const { names, rows: count } = this.file.info;
    const rows = this.#labels.map((own, row) => {
      const { label, confidence } = this.#guesses.get(row) ?? { label: own, confidence: null };
      return [label, confidence === null ? "" : Number(confidence.toFixed(3))];
    });
    const added: Added = {
      names: distinctNames([`${names[this.column] ?? ""} ${words.completed}`.trim(), words.confidence], names),
      rows,
      ofRow: Array.from({ length: count }, (_, row) => row),
    };
    const sheet: Sheet = {
      name: words.sheet,
      rows: [words.header, ...this.counts(), [words.accuracy, { share: accuracy }]],
    };
    return format === "csv" ? this.file.csv(added) : this.file.xlsx(added, sheet);
  }
}
