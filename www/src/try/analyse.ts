// The calls behind the first screen.

import { type Aspect, type Backend, type Model, type Sentiment, UndertoneError } from "undertone";
import { Problem } from "../problem.js";

/** A longer text would hold up typing, with its thousands of marks. */
export const MAX_TEXT = 50_000;
/** How long typing must pause before the model is asked, in milliseconds. */
export const PAUSE = 120;

export interface Analysis {
  text: string;
  sentiment: Sentiment;
  /** The terms that the model found. Left out if it cannot look for any. */
  found?: Aspect[];
  /** The topics that were asked. */
  asked: Aspect[];
  backend: Backend;
  milliseconds: number;
}

interface Input {
  text: string;
  topics: string[];
  image?: File;
}

/** A model may judge no aspects, or only those that are named. */
function unlessUnsupported(error: unknown): undefined {
  if (!(error instanceof UndertoneError && error.code === "unsupported-task")) throw error;
}

export async function analyse(model: Model, { text, topics, image }: Input, signal: AbortSignal): Promise<Analysis> {
  if (text.length > MAX_TEXT) throw new Problem("text-too-long", MAX_TEXT);
  if (image && !model.pictures) throw new Problem("no-pictures");
  const began = performance.now();
  const judge = async (aspects?: string[]) => (await model.aspects({ text, image, aspects }, { signal })).aspects;
  const [sentiment, found, asked] = await Promise.all([
    model.sentiment({ text, image }, { signal, sentences: !image }),
    judge().catch(unlessUnsupported),
    topics.length > 0 && model.tasks.includes("aspects") ? judge(topics) : [],
  ]);
  const milliseconds = performance.now() - began;
  return { text, sentiment, found, asked, backend: model.backend, milliseconds };
}
