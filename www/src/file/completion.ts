// Fills in a column of labels: learns from the rows that have one, and classifies the rest.

import { signal } from "@preact/signals";
import type { Classification, Failure, Model, Taught } from "undertone";
import { words } from "../i18n/index.js";
import { modelInUse, withAddOn } from "../model.js";
import type { Guess, LabelColumn } from "../table/labelling.js";
import type { Columns } from "../table/reader-types.js";
import type { RemoteStore } from "../table/remote.js";
import { requirePack } from "./feed.js";

const BATCH_ROWS = 200;

function guessOf(row: number, result: Classification | Failure | undefined): Guess {
  if (result && "error" in result) requirePack(result);
  if (!result || "error" in result) return { row, label: "unknown", confidence: null };
  return { row, label: result.label, confidence: result.probabilities?.[result.label] ?? null };
}

export class Completion {
  readonly running = signal(false);
  readonly taught = signal<Taught | undefined>(undefined);
  /** The rows that have been learned from or filled in. */
  readonly done = signal(0);
  /** Once every row is filled in: how many got each label. */
  readonly counts = signal<[label: string, rows: number][] | undefined>(undefined);
  readonly error = signal<unknown>(undefined);
  #exported = false;
  #work = new AbortController();

  constructor(
    private readonly store: RemoteStore,
    readonly model: Model,
    readonly column: LabelColumn,
    private readonly columns: Columns,
  ) {}

  get unsaved() {
    return this.done.value > this.column.filled && !this.#exported;
  }

  async resume() {
    const { signal } = (this.#work = new AbortController());
    modelInUse.value = this.running.value = true;
    this.error.value = undefined;
    try {
      await this.#fill((this.taught.value ??= await this.#learn(signal)), signal);
      this.counts.value = await this.store.call("labelCounts");
    } catch (error) {
      if (!signal.aborted) this.error.value = error;
    } finally {
      modelInUse.value = this.running.value = false;
    }
  }

  cancel() {
    this.#work.abort();
  }

  async write(format: "xlsx" | "csv" | "taught"): Promise<Blob> {
    const { bytes = "", accuracy = 0 } = this.taught.value ?? {};
    if (format === "taught") return new Blob([bytes]);
    const blob = await this.store.call("exportLabels", format, accuracy, words.value.completion.export);
    this.#exported = true;
    return blob;
  }

  async #learn(signal: AbortSignal) {
    const examples = await this.store.call("beginLabels", this.column.column, this.columns);
    return withAddOn(this.model.teach(examples, { signal, onProgress: ({ done }) => (this.done.value = done) }));
  }

  async #fill(taught: Taught, signal: AbortSignal) {
    for (let batch = await this.store.call("nextLabels", [], BATCH_ROWS); batch.length > 0;) {
      const posts = batch.map(({ post }) => post);
      const results = await withAddOn(this.model.classify(posts, { taught, signal }));
      const guesses = batch.map(({ row }, index) => guessOf(row, results[index]));
      batch = await this.store.call("nextLabels", guesses, BATCH_ROWS);
      this.done.value += guesses.length;
    }
  }
}
