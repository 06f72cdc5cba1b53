// An open file, and the choices made about it.

import { batch, signal } from "@preact/signals";
import type { Model } from "undertone";
import { words } from "../i18n/index.js";
import type { Order } from "../table/dates.js";
import type { Columns } from "../table/propose.js";
import type { ReadOptions } from "../table/read.js";
import { RemoteStore } from "../table/remote.js";
import type { DateInfo, GroupInfo, Job, Layout, TableInfo } from "../table/store.js";
import { Run } from "./run.js";

export class Session {
  readonly options = signal<ReadOptions>({});
  readonly table = signal<TableInfo | undefined>(undefined);
  readonly columns = signal<Columns>({ text: 0, date: null, group: null });
  readonly dates = signal<DateInfo | undefined>(undefined);
  readonly groups = signal<GroupInfo | undefined>(undefined);
  readonly run = signal<Run | undefined>(undefined);
  readonly error = signal<unknown>(undefined);
  /** The number of changes that the store has yet to make. */
  readonly waiting = signal(0);
  readonly #store = new RemoteStore();
  #queue = Promise.resolve();

  constructor(readonly file: File) {
    this.read({});
  }

  read(changes: ReadOptions) {
    const options = (this.options.value = { ...this.options.value, ...changes });
    this.#change(async () => {
      const opening = this.#store.call("open", this.file, options);
      await this.#adopt(
        await opening.catch((error: unknown) => {
          this.table.value = undefined;
          throw error;
        }),
      );
    });
  }

  arrange(layout: Layout) {
    this.#change(async () => this.#adopt(await this.#store.call("arrange", layout)));
  }

  setText(text: number) {
    this.columns.value = { ...this.columns.value, text };
  }

  setDate(date: number | null, order?: Order) {
    this.columns.value = { ...this.columns.value, date };
    this.#change(async () => (this.dates.value = await this.#store.call("setDates", date, order)));
  }

  setGroup(group: number | null) {
    this.columns.value = { ...this.columns.value, group };
    this.#change(async () => (this.groups.value = await this.#store.call("setGroups", group)));
  }

  start(model: Model, job: Pick<Job, "topics" | "find">) {
    this.run.value = new Run(this.#store, model, {
      ...job,
      column: this.columns.value.text,
      labels: [...model.labels],
    });
    void this.run.value.resume();
  }

  /** Drops the results, unless the user would rather keep them. Says whether they are gone. */
  discard(): boolean {
    if (this.run.value?.unsaved && !confirm(words.value.file.discard)) return false;
    this.run.value?.cancel();
    this.run.value = undefined;
    return true;
  }

  close() {
    this.#store.close();
  }

  async #adopt(table: TableInfo) {
    const { date, group } = table.proposal;
    const [dates, groups] = await Promise.all([
      this.#store.call("setDates", date),
      this.#store.call("setGroups", group),
    ]);
    batch(() => {
      this.table.value = table;
      this.columns.value = table.proposal;
      this.dates.value = dates;
      this.groups.value = groups;
    });
  }

  /** Changes are made one after another, so that the page and the store agree in the end. */
  #change(make: () => Promise<unknown>) {
    this.waiting.value++;
    this.#queue = this.#queue.then(async () => {
      this.error.value = undefined;
      await make().catch((error: unknown) => (this.error.value = error));
      this.waiting.value--;
    });
  }
}

export const session = signal<Session | undefined>(undefined);

export function openTable(file: File) {
  if (session.value?.discard() === false) return;
  session.value?.close();
  session.value = new Session(file);
}

addEventListener("beforeunload", (event) => {
  if (session.value?.run.value?.unsaved) event.preventDefault();
});
