// A report in the store, and what the user has made of it. It outlives the view.

import { signal } from "@preact/signals";
import type { Progress } from "../table/queue.js";
import type { RemoteStore } from "../table/remote.js";
import { type Edit, type Lesson, lessonsOf, type View } from "../table/reporter.js";
import type { Subject } from "../table/summary.js";
import { addTopic, removeTopic, topicList } from "./topic-list.js";

export class Results {
  readonly progress = signal<Progress | undefined>(undefined);
  readonly group = signal<string | null>(null);
  /** Whose complaints the chart shows. */
  readonly subject = signal<Subject | undefined>(undefined);
  readonly edits = signal<readonly Edit[]>([]);
  readonly error = signal<unknown>(undefined);
  /** The edits that added a name to the list of topics. */
  readonly #listed = new Set<Edit>();
  /** What the last export or saved file holds. */
  #kept: { done: number; edits: readonly Edit[] };
  /** The last mark that a saved file of what was taught holds. */
  #taught: Lesson | undefined;

  /** A saved report comes with its `progress`. */
  constructor(
    readonly store: RemoteStore,
    progress?: Progress,
  ) {
    this.progress.value = progress;
    this.#kept = { done: progress?.done ?? 0, edits: [] };
  }

  get view(): View {
    return { group: this.group.value, edits: this.edits.value };
  }

  get unsaved(): boolean {
    const { done, edits } = this.#kept;
    const isChanged = (this.progress.value?.done ?? 0) > done || this.edits.value.at(-1) !== edits.at(-1);
    return isChanged || this.lessons.at(-1) !== this.#taught;
  }

  get lessons(): Lesson[] {
    return lessonsOf(this.edits.value);
  }

  /** The user's latest answer about a row and a topic. */
  markOf(row: number, topic: string): boolean | undefined {
    return this.lessons
      .flatMap((it) => (it.row === row && "topic" in it && it.topic === topic ? it.complains : []))
      .at(-1);
  }

  /** The same about its sentiment. */
  toneOf(row: number) {
    return this.lessons.flatMap((it) => (it.row === row && "tone" in it ? it.tone : [])).at(-1);
  }

  async writeTaught(): Promise<Blob> {
    const last = this.lessons.at(-1);
    const blob = await this.store.call("taught", this.edits.value);
    this.#taught = last;
    return blob;
  }

  /** Has the store write a file, after which nothing of the present state is unsaved. */
  async write(make: (edits: readonly Edit[]) => Promise<Blob>): Promise<Blob> {
    const state = { done: this.progress.value?.done ?? 0, edits: this.edits.value };
    const blob = await make(state.edits);
    this.#kept = state;
    return blob;
  }

  edit(edit: Edit) {
    const before = topicList.value;
    if (edit.action === "make-topic") addTopic(edit.theme);
    if (topicList.value !== before) this.#listed.add(edit);
    this.edits.value = [...this.edits.value, edit];
  }

  undo() {
    const last = this.edits.value.at(-1);
    if (last?.action === "make-topic" && this.#listed.delete(last)) removeTopic(last.theme);
    this.edits.value = this.edits.value.slice(0, -1);
  }
}
