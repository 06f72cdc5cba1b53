// One analysis of a file, which can be cancelled and taken up again.

import { signal } from "@preact/signals";
import type { Model } from "undertone";
import { modelInUse } from "../model.js";
import type { RemoteStore } from "../table/remote.js";
import type { Job, Progress } from "../table/store.js";
import { feed } from "./feed.js";

/** Before this, workers are still starting, and an estimate would be far too long. */
const SETTLING_SECONDS = 3;

export class Run {
  readonly progress = signal<Progress | undefined>(undefined);
  readonly running = signal(false);
  readonly secondsLeft = signal<number | undefined>(undefined);
  /** Spent on the analysis, without pauses. */
  readonly seconds = signal(0);
  readonly error = signal<unknown>(undefined);
  /** How many rows were done at the last export. */
  exported = 0;
  #work = new AbortController();

  constructor(
    readonly store: RemoteStore,
    readonly model: Model,
    readonly job: Job,
  ) {}

  get unsaved(): boolean {
    return (this.progress.value?.done ?? 0) > this.exported;
  }

  async resume() {
    if (this.running.value) return;
    const { store, model, job } = this;
    const { signal } = (this.#work = new AbortController());
    const began = performance.now();
    const elapsed = () => (performance.now() - began) / 1000;
    modelInUse.value = this.running.value = true;
    this.error.value = this.secondsLeft.value = undefined;
    try {
      const start = (this.progress.value ??= await store.call("begin", job));
      const onProgress = (progress: Progress) => {
        this.progress.value = progress;
        const rate = (progress.share - start.share) / elapsed();
        if (rate > 0 && elapsed() > SETTLING_SECONDS) this.secondsLeft.value = (1 - progress.share) / rate;
      };
      await feed({ store, model, job, signal, onProgress });
    } catch (error) {
      this.error.value = error;
    } finally {
      this.seconds.value += elapsed();
      modelInUse.value = this.running.value = false;
    }
  }

  cancel() {
    this.#work.abort();
  }
}
