// Runs calls, and fetches the language packs that their posts turn out to need.

import { untilAborted } from "../abort.js";
import { isFailure, messageOf, revive, UndertoneError } from "../errors.js";
import type { AddOns } from "../loading/add-ons.js";
import { Call } from "../scheduling/call.js";
import { runCall, runStep, type Scheduler } from "../scheduling/scheduler.js";
import type { CallOptions, Failure } from "../types.js";
import type { CallNeeds, HeldChunk, HeldPost, Step } from "../workers/runner.js";

type Task = Omit<HeldChunk, "posts">;

/** The language whose pack an engine has asked for, unless it was given that. */
function missingPack(result: unknown, given: readonly string[]): string | undefined {
  const language = isFailure(result) ? result.error.language : undefined;
  return language === undefined || given.includes(language) ? undefined : language;
}

export class Caller {
  constructor(
    private readonly scheduler: Scheduler,
    private readonly addOns: AddOns,
  ) {}

  /**
   * One result for each post. Only an engine can tell a post's language. It hands back those whose pack it lacks, which
   * are sent again once that is here. If it cannot be had, that is their error.
   */
  async run(task: Task, posts: (HeldPost | Failure)[], { signal, onResult, onProgress }: CallOptions<unknown>) {
    const results = new Array<unknown>(posts.length);
    const state = { done: 0, reported: posts.length === 0 ? -1 : 0, over: false };
    function finish(index: number, result: unknown) {
      results[index] = result;
      state.done++;
      if (!state.over) onResult?.(result, index);
    }
    function report() {
      if (state.over || state.reported === state.done) return;
      state.reported = state.done;
      onProgress?.({ done: state.done, total: posts.length });
    }

    const round = async (some: (HeldPost | Failure)[], indices: number[]): Promise<void> => {
      const given = [...this.addOns.packs.keys()];
      const waiting = new Map<string, { indices: number[]; failure: Promise<Failure | undefined> }>();
      const sort = (result: unknown, at: number) => {
        const [index = NaN, language] = [indices[at], missingPack(result, given)];
        if (language === undefined) {
          finish(index, result);
          return;
        }
        const group = waiting.get(language) ?? { indices: [], failure: this.#fetchPack(language) };
        waiting.set(language, group);
        group.indices.push(index);
      };
      const needs = this.#withPacks(task.needs);
      await runCall(this.scheduler, new Call({ ...task, needs }, some, { signal, onResult: sort, onProgress: report }));
      const again = [...waiting.values()].map(async (group) => {
        const failure = await untilAborted(group.failure, signal);
        if (failure?.error.code === "disposed") throw revive(failure.error);
        if (state.over) return;
        if (failure) {
          for (const index of group.indices) finish(index, { error: { ...failure.error } });
          report();
          return;
        }
        await round(
          group.indices.flatMap((index) => posts[index] ?? []),
          group.indices,
        );
      });
      await Promise.all(again);
    };
    try {
      await round(posts, [...posts.keys()]);
      return results;
    } finally {
      state.over = true;
    }
  }

  /** What one of the engine's methods gives. */
  async step(step: Step, signal?: AbortSignal): Promise<unknown> {
    const given = [...this.addOns.packs.keys()];
    const result = await runStep(this.scheduler, step, this.#withPacks(), signal);
    if (!isFailure(result)) return result;
    const language = missingPack(result, given);
    if (language === undefined) throw revive(result.error);
    await untilAborted(this.addOns.fetchPack(language), signal);
    return this.step(step, signal);
  }

  #withPacks(needs?: CallNeeds): CallNeeds {
    return { ...needs, addOns: [...(needs?.addOns ?? []), ...this.addOns.packs.values()] };
  }

  /** Never rejects, since nothing may be waiting for it yet. */
  #fetchPack(language: string): Promise<Failure | undefined> {
    return this.addOns.fetchPack(language).then(
      () => undefined,
      (error: unknown) => {
        const code = error instanceof UndertoneError ? error.code : "download-failed";
        return { error: { code, message: messageOf(error), language } };
      },
    );
  }
}
