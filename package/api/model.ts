import { untilAborted } from "../abort.js";
import type { ModelInfo } from "../engine-types.js";
import { aborted, disposed, isFailure, revive, UndertoneError } from "../errors.js";
import { AddOns } from "../loading/add-ons.js";
import { Call } from "../scheduling/call.js";
import { runCall, type Scheduler } from "../scheduling/scheduler.js";
import type { CallOptions, LoadOptions, Model, SentimentOptions, Verb } from "../types.js";
import { checkCallOptions } from "./options.js";
import { readPosts } from "./posts.js";
import { makeReport } from "./report.js";

type Options = CallOptions<unknown> & Pick<SentimentOptions, "sentences" | "explain">;

/** The methods are closures, so that they can be destructured and survive the proxies of reactive frameworks. */
export function createModel(core: ModelInfo, scheduler: Scheduler, onProgress: LoadOptions["onProgress"]): Model {
  const addOns = new AddOns(core, scheduler, onProgress);
  const { labels, tasks, languages, pictures } = addOns.info;
  let open = true;

  async function answer(verb: string, given: unknown[], options: Options) {
    if (options.signal?.aborted) throw aborted(options.signal);
    const posts = readPosts(given, verb, pictures);
    const task = { verb, options: { sentences: Boolean(options.sentences), explain: Boolean(options.explain) } };
    try {
      const fetching = addOns.fetchFor(verb, posts);
      const needs = fetching && (await untilAborted(fetching, options.signal));
      return await runCall(scheduler, new Call({ ...task, needs }, posts, options));
    } finally {
      for (const post of posts) if (!isFailure(post)) post.image?.release?.();
    }
  }

  function verb<Result>(name: string, task = name) {
    return async function (input: unknown, options: Options = {}) {
      if (!open) throw disposed();
      checkCallOptions(options);
      if (!tasks.includes(task)) {
        throw new UndertoneError("unsupported-task", `This model has no "${task}" task; it has ${tasks.join(", ")}.`);
      }
      const batch = Array.isArray(input);
      const results = await answer(name, batch ? input : [input], options);
      if (batch) return results;
      if (isFailure(results[0])) throw revive(results[0].error);
      return results[0];
    } as Verb<Result>;
  }

  return {
    get backend() {
      return scheduler.backend;
    },
    labels: Object.freeze(labels),
    tasks: Object.freeze(tasks),
    languages: Object.freeze(languages),
    pictures,
    sentiment: verb("sentiment"),
    aspects: verb("aspects"),
    sarcasm: verb("sarcasm"),
    embed: verb("embed"),
    findings: verb("findings", "sentiment"),
    report: (rows, options = {}) => (open ? makeReport(scheduler, rows, options) : Promise.reject(disposed())),
    dispose() {
      open = false;
      addOns.dispose();
      scheduler.dispose();
    },
  };
}
