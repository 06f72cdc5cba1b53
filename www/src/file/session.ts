// An open file, and the choices made about it.

import { batch, signal } from "@preact/signals";
import type { Model } from "undertone";
import { words } from "../i18n/index.js";
import { Problem } from "../problem.js";
import type { LabelColumn } from "../table/labelling.js";
import type { Columns, Order, ReadOptions, TableInfo } from "../table/reader-types.js";
import { RemoteStore } from "../table/remote.js";
import type { DateInfo, GroupInfo } from "../table/store.js";
import { Completion } from "./completion.js";
import { Results } from "./results.js";
import { Run } from "./run.js";

export class Session {
  readonly options = signal<ReadOptions>({});
  readonly table = signal<TableInfo | undefined>(undefined);
  readonly columns = signal<Columns>({ text: 0, titles: [], date: null, group: null });
  readonly dates = signal<DateInfo | undefined>(undefined);
  readonly groups = signal<GroupInfo | undefined>(undefined);
  /** Of the run, or of a saved report, which has no table and no run. */
  readonly results = signal<Results | undefined>(undefined);
  readonly run = signal<Run | undefined>(undefined);
  /** The filling in of a column of labels. */
  readonly completion = signal<Completion | undefined>(undefined);
  readonly error = signal<unknown>(undefined);
  /** The number of changes that the store has yet to make. */
  readonly waiting = signal(0);
  readonly store = new RemoteStore();
  #queue = Promise.resolve();

  /** `onRead` follows each reading that succeeds. What it throws is the session's error. */
  constructor(
    readonly file: File,
    readonly onRead: (read: Session) => void,
  ) {
    this.read({});
  }

  read(changes: ReadOptions) {
    if (!this.#dropCompletion()) return;
    const options = (this.options.value = { ...this.options.value, ...changes });
    this.#change(async () => {
      if (!(await this.#openSaved())) await this.#openTable(options);
      this.onRead(this);
    });
  }

  /** Another column is read alone, since the title was not its own. */
  setText(text: number) {
    const proposal = this.table.value?.proposal;
    this.columns.value = { ...this.columns.value, text, titles: text === proposal?.text ? proposal.titles : [] };
  }

  setReadTogether(column: number, together: boolean) {
    const others = this.columns.value.titles.filter((each) => each !== column);
    this.columns.value = {
      ...this.columns.value,
      titles: together ? [...others, column].sort((a, b) => a - b) : others,
    };
  }

  setDate(date: number | null, order?: Order) {
    this.columns.value = { ...this.columns.value, date };
    this.#change(async () => (this.dates.value = await this.store.call("setDates", date, order)));
  }

  setGroup(group: number | null) {
    this.columns.value = { ...this.columns.value, group };
    if (this.results.value) this.results.value.group.value = null;
    this.#change(async () => (this.groups.value = await this.store.call("setGroups", group)));
  }

  start(model: Model, topics: string[], taught?: Uint8Array) {
    const { text, titles } = this.columns.value;
    const run = new Run(new Results(this.store), model, { text, titles, topics, taught });
    batch(() => {
      this.results.value = run.results;
      this.run.value = run;
    });
    void run.resume();
  }

  complete(model: Model, column: LabelColumn) {
    if (!this.#dropCompletion()) return;
    this.completion.value = new Completion(this.store, model, column, this.columns.value);
    void this.completion.value.resume();
  }

  /** Whether closing it would lose work. */
  get unsaved(): boolean {
    return (this.results.value?.unsaved ?? false) || (this.completion.value?.unsaved ?? false);
  }

  /** Drops the results, unless the user would rather keep them. Says whether they are gone. */
  discard(): boolean {
    if (this.results.value?.unsaved && !confirm(words.value.file.discard)) return false;
    this.run.value?.cancel();
    this.run.value = this.results.value = undefined;
    return true;
  }

  close() {
    this.run.value?.cancel();
    this.completion.value?.cancel();
    this.store.close();
  }

  /** Says whether it is gone. */
  #dropCompletion(): boolean {
    if (this.completion.value?.unsaved && !confirm(words.value.file.discard)) return false;
    this.completion.value?.cancel();
    this.completion.value = undefined;
    return true;
  }

  /** Says whether the file is a saved report. */
  async #openSaved(): Promise<boolean> {
    const saved = await this.store.call("openSaved", this.file);
    if (!saved) return false;
    this.groups.value = saved.groups;
    this.results.value = new Results(this.store, saved.progress);
    return true;
  }

  async #openTable(options: ReadOptions) {
    const table = await this.store.call("open", this.file, options).catch((error: unknown) => {
      this.table.value = undefined;
      throw error;
    });
    const { date, group } = table.proposal;
    const [dates, groups] = await Promise.all([this.store.call("setDates", date), this.store.call("setGroups", group)]);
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

/** A file that is being checked, or was refused, while the session's report stays. */
export const candidate = signal<Session | undefined>(undefined);

export function dropCandidate() {
  candidate.value?.close();
  candidate.value = undefined;
}

function replaceSession(next: Session) {
  session.value?.close();
  session.value = next;
}

/** Lets a file that has proved readable take the report's place, if the user agrees. */
function admit(read: Session) {
  if (read !== candidate.value) return;
  if (read.table.value?.rows === 0) throw new Problem("empty-file");
  if (session.value?.unsaved && !confirm(words.value.file.discard)) {
    dropCandidate();
    return;
  }
  batch(() => {
    replaceSession(read);
    candidate.value = undefined;
  });
}

export function openTable(file: File) {
  dropCandidate();
  const next = new Session(file, admit);
  if (session.value?.results.value ?? session.value?.completion.value) candidate.value = next;
  else replaceSession(next);
}

addEventListener("beforeunload", (event) => {
  if (session.value?.unsaved) event.preventDefault();
});
