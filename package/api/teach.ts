// `model.teach`: the workers embed the examples, and one of them then learns their labels.

import { untilAborted } from "../abort.js";
import { type Bytes, isBinary, isBlob } from "../bytes.js";
import { isFailure, UndertoneError } from "../errors.js";
import { readSource } from "../loading/open-model.js";
import { NO_OPTIONS } from "../scheduling/scheduler.js";
import type { Embedding, Failure, ModelSource, Taught, TaughtSource, TeachOptions } from "../types.js";
import type { Caller } from "./caller.js";
import { checkCallOptions } from "./options.js";
import { fieldsOf, readPosts } from "./posts.js";

function refuseFailures(results: unknown[]) {
  const index = results.findIndex(isFailure);
  if (index < 0) return;
  const { code, message } = (results[index] as Failure).error;
  throw new UndertoneError(code, `examples[${index}]: ${message}`);
}

export async function teach(caller: Caller, examples: unknown, options: TeachOptions): Promise<Taught> {
  checkCallOptions(options);
  if (!Array.isArray(examples)) throw new UndertoneError("invalid-input", "`teach` takes an array of { text, label }.");
  const { signal, onProgress } = options;
  const labels = Array.from(examples, (example, index) => {
    const { label } = fieldsOf(example);
    if (typeof label === "string") return label;
    throw new UndertoneError("invalid-input", `examples[${index}]: An example has a string \`label\`.`);
  });
  const posts = readPosts(examples, "embed", false);
  refuseFailures(posts);
  await caller.step({ method: "checkLabels", args: [labels] }, signal);
  const embeddings = await caller.run({ verb: "embed", options: NO_OPTIONS }, posts, { signal, onProgress });
  refuseFailures(embeddings);
  return (await caller.step({ method: "teach", args: [labels, embeddings as Embedding[]] }, signal)) as Taught;
}

/** The bytes of the `taught` option, in any of its forms. */
export function readTaught(given: TaughtSource | undefined, signal?: AbortSignal): Promise<Bytes> {
  // A `Blob` has a method of that name.
  const { bytes } = isBlob(given) ? { bytes: undefined } : fieldsOf(given);
  return untilAborted(readSource((isBinary(bytes) ? bytes : given) as ModelSource, "taught", signal), signal);
}
