import type { Job, Part } from "./job.js";

/** The order of work. A new call gets its first chunk in before the calls under way, which take turns. */
export class Queue {
  /** The cost of all that waits. */
  cost = 0;
  readonly #fresh = new Set<Job>();
  readonly #started = new Set<Job>();

  add(job: Job) {
    this.#fresh.add(job);
    this.cost += job.remaining;
  }

  remove(job: Job) {
    if (this.#fresh.delete(job) || this.#started.delete(job)) this.cost -= job.remaining;
  }

  take(limit: number): { job: Job; part: Part } | undefined {
    const [job] = this.#fresh.size > 0 ? this.#fresh : this.#started;
    if (!job) return undefined;
    this.remove(job);
    const part = job.take(limit);
    if (job.remaining > 0) this.#started.add(job);
    this.cost += job.remaining;
    return { job, part };
  }

  jobs(): Job[] {
    return [...this.#fresh, ...this.#started];
  }
}
