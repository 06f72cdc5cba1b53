import { untilAborted } from "../abort.js";
import { aborted, disposed, isFailure, revive, UndertoneError } from "../errors.js";
import type { AddOns } from "../loading/add-ons.js";
import type { Scheduler } from "../scheduling/scheduler.js";
import type { CallOptions, Model, SentimentOptions, TaughtSource, Verb } from "../types.js";
import { Caller } from "./caller.js";
import { checkCallOptions } from "./options.js";
import { readPosts } from "./posts.js";
import { makeReport } from "./report.js";
import { readTaught, teach } from "./teach.js";

type Options = CallOptions<unknown> & Pick<SentimentOptions, "sentences" | "explain"> & { taught?: TaughtSource };

/** The methods are closures, so that they can be destructured and survive the proxies of reactive frameworks. */
export function createModel(scheduler: Scheduler, addOns: AddOns): Model {
  const caller = new Caller(scheduler, addOns);
  const { labels, polarities, tasks, languages, pictures } = addOns.info;
  let open = true;

  async function answer(verb: string, given: unknown[], options: Options) {
    if (options.signal?.aborted) throw aborted(options.signal);
    const posts = readPosts(given, verb, pictures);
    const task = { verb, options: { sentences: Boolean(options.sentences), explain: Boolean(options.explain) } };
    try {
      const fetching = addOns.fetchFor(verb, posts);
      const needs = fetching && (await untilAborted(fetching, options.signal));
      const taught = verb === "classify" ? await readTaught(options.taught, options.signal) : undefined;
      return await caller.run({ ...task, needs, taught }, posts, options);
    } finally {
      for (const post of posts) if (!isFailure(post)) post.image?.release?.();
    }
  }

  function requireTask(task: string) {
    if (!open) throw disposed();
    if (tasks.includes(task)) return;
    throw new UndertoneError("unsupported-task", `This model has no "${task}" task; it has ${tasks.join(", ")}.`);
  }

  function verb<Result>(name: string, task = name) {
    return async function (input: unknown, options: Options = {}) {
      requireTask(task);
      checkCallOptions(options);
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
    polarities: Object.freeze(polarities),
    tasks: Object.freeze(tasks),
    languages: Object.freeze(languages),
    pictures,
    sentiment: verb("sentiment"),
    aspects: verb("aspects"),
    sarcasm: verb("sarcasm"),
    embed: verb("embed"),
    async teach(examples, options = {}) {
      requireTask("classify");
      return teach(caller, examples, options);
    },
    classify: verb("classify"),
    findings: verb("findings", "sentiment"),
    report: (rows, options = {}) => (open ? makeReport(caller, rows, options) : Promise.reject(disposed())),
    dispose() {
      open = false;
      addOns.dispose();
      scheduler.dispose();
    },
  };
}
