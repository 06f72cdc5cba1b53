import { disposed, revive, UndertoneError } from "./errors.js";
import { Job } from "./job.js";
import { checkCallOptions } from "./options.js";
import { isFailure, readPost } from "./posts.js";
import type { ModelInfo } from "./runner.js";
import { runJob, type Scheduler } from "./scheduler.js";
import type { CallOptions, Model, SentimentOptions, Verb } from "./types.js";

type Options = CallOptions<unknown> & Pick<SentimentOptions, "sentences" | "explain">;

/** The methods are closures, so that they can be destructured and survive the proxies of reactive frameworks. */
export function createModel({ labels, tasks, languages }: ModelInfo, scheduler: Scheduler): Model {
  let open = true;

  function verb<Result>(name: string) {
    return async function (input: unknown, options: Options = {}) {
      if (!open) throw disposed();
      checkCallOptions(options);
      if (!tasks.includes(name)) {
        throw new UndertoneError("unsupported-task", `This model has no "${name}" task; it has ${tasks.join(", ")}.`);
      }
      const batch = Array.isArray(input);
      const posts = Array.from(batch ? input : [input], (post) => readPost(post, name));
      const extras = { sentences: Boolean(options.sentences), explain: Boolean(options.explain) };
      const results = await runJob(scheduler, new Job({ verb: name, options: extras }, posts, options));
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
    sentiment: verb("sentiment"),
    aspects: verb("aspects"),
    sarcasm: verb("sarcasm"),
    dispose() {
      open = false;
      scheduler.dispose();
    },
  };
}
