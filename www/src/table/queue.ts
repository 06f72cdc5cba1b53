// The texts that wait for the model. Each distinct one is analysed once, and rows are done in the file's order.

import type { Failure, Finding } from "undertone";
import type { Post } from "./reader-types.js";
import type { Reporter } from "./reporter.js";

/** `done` and `total` count rows, and `share` is the part of the work that is done. */
export interface Progress {
  done: number;
  total: number;
  share: number;
}

/** A post's `row` is the first that has it. */
export interface PendingPost {
  row: number;
  post: Post;
}

export type Answer = [row: number, result: Finding | Failure];

/** A post's fixed share of the work, in characters. */
const OVERHEAD = 32;
const workOf = ({ title = "", text }: Post) => title.length + text.length + OVERHEAD;

export class Queue {
  /** For each row, the first one with its post. */
  readonly #firsts: number[];
  /** Results that wait for those of earlier rows, so that a report never has holes. */
  readonly #early = new Map<number, Finding | Failure>();
  #done = 0;
  #work = { done: 0, total: 0 };

  constructor(
    readonly posts: Post[],
    private readonly reporter: Reporter,
  ) {
    const firsts = new Map<string, number>();
    this.#firsts = posts.map((post, row) => {
      const key = `${post.title ?? ""}\0${post.text}`;
      const first = firsts.get(key) ?? row;
      if (first === row) this.#work.total += workOf(post);
      firsts.set(key, first);
      return first;
    });
  }

  /** The next posts without a result, from the row `from` on: about `size` characters of them. */
  pending(from: number, size: number): PendingPost[] {
    const batch = [];
    for (let row = Math.max(from, this.#done), taken = 0; row < this.posts.length && taken < size; row++) {
      const post = this.posts[row];
      if (!post || this.#firsts[row] !== row || this.#early.has(row)) continue;
      batch.push({ row, post });
      taken += workOf(post);
    }
    return batch;
  }

  record(answers: Answer[]): Progress {
    for (const [row, result] of answers) this.#early.set(row, result);
    for (let post; (post = this.posts[this.#done]); this.#done++) {
      const first = this.#firsts[this.#done];
      const result = first === this.#done ? this.#early.get(first) : first;
      if (result === undefined) break;
      this.reporter.add(result);
      if (this.#early.delete(this.#done)) this.#work.done += workOf(post);
    }
    const { done, total } = this.#work;
    return { done: this.#done, total: this.posts.length, share: total === 0 ? 1 : done / total };
  }
}
