import { onAbort } from "../abort.js";
import { aborted, isFailure } from "../errors.js";
import type { CallOptions, Failure } from "../types.js";
import type { HeldChunk, HeldPost } from "../workers/runner.js";
import { costOf } from "./cost.js";

/** A chunk, with the place of each of its posts in the call. */
export interface TakenChunk {
  chunk: HeldChunk;
  indices: number[];
  cost: number;
}

/** One call of a verb: cuts its posts into chunks, and gathers their results. */
export class Call {
  readonly results: Promise<unknown[]>;
  /** The cost of the posts that have not been taken. */
  remaining = 0;
  settled = false;
  /** Called once, before the caller hears of the outcome. */
  onSettled?: () => void;

  readonly #gathered: unknown[];
  /** The posts that have not been taken, the next one last. */
  readonly #waiting: { index: number; post: HeldPost }[] = [];
  #done = 0;
  #unwatch?: () => void;
  #resolve!: (results: unknown[]) => void;
  #reject!: (error: unknown) => void;

  constructor(
    private readonly task: Omit<HeldChunk, "posts">,
    private readonly posts: (HeldPost | Failure)[],
    private readonly options: CallOptions<unknown>,
  ) {
    this.#gathered = new Array<unknown>(posts.length);
    this.results = new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
    });
    this.#enqueue([...posts.keys()]);
  }

  /** Settles at once if the call is aborted already, or has nothing for the engine. */
  begin() {
    const { signal } = this.options;
    if (signal?.aborted) this.#abort();
    else if (signal) this.#unwatch = onAbort(signal, this.#abort);
    const refused = [...this.posts.keys()].filter((index) => isFailure(this.posts[index]));
    if (refused.length === 0 && this.posts.length > 0) return;
    this.deliver(
      refused,
      refused.map((index) => this.posts[index]),
    );
  }

  /** The next posts that fit this cost, and at least one. */
  take(limit: number): TakenChunk {
    const taken: TakenChunk = { chunk: { ...this.task, posts: [] }, indices: [], cost: 0 };
    const embedded = new Set();
    for (let next; (next = this.#waiting.at(-1)); this.#waiting.pop()) {
      const { index, post } = next;
      const cost = costOf(post, this.task.options, embedded);
      if (taken.cost > 0 && taken.cost + cost > limit) break;
      taken.chunk.posts.push(post);
      taken.indices.push(index);
      taken.cost += cost;
      this.remaining -= this.#cost(post);
    }
    return taken;
  }

  /** Undoes a `take`. The call must be in no queue, since its cost changes. */
  putBack({ indices }: TakenChunk): this {
    this.#enqueue(indices);
    return this;
  }

  /** An error in a callback rejects the call. A callback may also abort it, after which none is called. */
  deliver(indices: number[], results: unknown[]) {
    const { onResult, onProgress } = this.options;
    try {
      for (const [position, index] of indices.entries()) {
        this.#gathered[index] = results[position];
        if (!this.settled) onResult?.(results[position], index);
      }
      this.#done += indices.length;
      if (!this.settled) onProgress?.({ done: this.#done, total: this.posts.length });
    } catch (error) {
      this.fail(error);
    }
    if (this.#done === this.posts.length && this.#settle()) this.#resolve(this.#gathered);
  }

  fail(error: unknown) {
    if (this.#settle()) this.#reject(error);
  }

  #enqueue(indices: number[]) {
    for (const index of indices.toReversed()) {
      const post = this.posts[index];
      if (!post || isFailure(post)) continue;
      this.#waiting.push({ index, post });
      this.remaining += this.#cost(post);
    }
  }

  #cost(post: HeldPost): number {
    return costOf(post, this.task.options);
  }

  readonly #abort = () => {
    if (this.options.signal) this.fail(aborted(this.options.signal));
  };

  #settle(): boolean {
    if (this.settled) return false;
    this.settled = true;
    this.#unwatch?.();
    this.onSettled?.();
    return true;
  }
}
