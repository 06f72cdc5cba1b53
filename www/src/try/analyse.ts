// The calls behind the first screen.

import type { Aspect, Backend, Model, Sentiment } from "undertone";
import { Problem } from "../problem.js";

/** A longer text would hold up typing, with its thousands of marks. */
export const MAX_TEXT = 50_000;
/** How long typing must pause before the model is asked, in milliseconds. */
export const PAUSE = 120;

export interface Analysis {
  text: string;
  sentiment: Sentiment;
  /** Those that the model found, then those that were asked for. */
  aspects: Aspect[];
  backend: Backend;
  milliseconds: number;
}

interface Input {
  text: string;
  topics: string[];
  image?: File;
}

export async function analyse(model: Model, { text, topics, image }: Input, signal: AbortSignal): Promise<Analysis> {
  if (text.length > MAX_TEXT) throw new Problem("text-too-long", MAX_TEXT);
  if (image && !model.pictures) throw new Problem("no-pictures");
  const began = performance.now();
  const judge = async (aspects?: string[]) =>
    model.tasks.includes("aspects") && aspects?.length !== 0
      ? (await model.aspects({ text, image, aspects }, { signal })).aspects
      : [];
  const [sentiment, found, asked] = await Promise.all([
    model.sentiment({ text, image }, { signal, sentences: !image }),
    judge(),
    judge(topics),
  ]);
  const milliseconds = performance.now() - began;
  return { text, sentiment, aspects: [...found, ...asked], backend: model.backend, milliseconds };
}
