// One analysis of a file, which can be cancelled and taken up again.

import { signal } from "@preact/signals";
import type { Model } from "undertone";
import { modelInUse } from "../model.js";
import type { Progress } from "../table/queue.js";
import type { Job } from "../table/store.js";
import { feed } from "./feed.js";
import type { Results } from "./results.js";

/** Before this, workers are still starting, and an estimate would be far too long. */
const SETTLING_SECONDS = 3;

export class Run {
  readonly running = signal(false);
  readonly secondsLeft = signal<number | undefined>(undefined);
  /** Spent on the analysis, without pauses. */
  readonly seconds = signal(0);
  /** Those that are asked: the job's, and those that were corrected before. */
  readonly topics = signal<string[]>([]);
  #work = new AbortController();

  constructor(
    readonly results: Results,
    readonly model: Model,
    readonly job: Job,
  ) {}

  async resume() {
    if (this.running.value) return;
    const { results, model } = this;
    const { store } = results;
    const { signal } = (this.#work = new AbortController());
    const began = performance.now();
    const elapsed = () => (performance.now() - began) / 1000;
    modelInUse.value = this.running.value = true;
    results.error.value = this.secondsLeft.value = undefined;
    try {
      const start = (results.progress.value ??= await this.#begin());
      const onProgress = (progress: Progress) => {
        results.progress.value = progress;
        const rate = (progress.share - start.share) / elapsed();
        if (rate > 0 && elapsed() > SETTLING_SECONDS) this.secondsLeft.value = (1 - progress.share) / rate;
      };
      await feed({ store, model, topics: this.topics.value, signal, onProgress });
    } catch (error) {
      results.error.value = error;
    } finally {
      this.seconds.value += elapsed();
      modelInUse.value = this.running.value = false;
    }
  }

  cancel() {
    this.#work.abort();
  }

  /** Whether its rows can be marked, which takes their embeddings. */
  get canLearn() {
    return this.model.tasks.includes("embed") && Object.keys(this.model.polarities).length > 0;
  }

  async #begin() {
    const { progress, topics } = await this.results.store.call("begin", this.job);
    this.topics.value = topics;
    return progress;
  }
}
