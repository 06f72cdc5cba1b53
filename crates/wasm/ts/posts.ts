// Turns what callers pass into plain data that can cross to a worker. The engine checks limits and spans.

import type { Chunk, EnginePost } from "./runner.js";
import type { AspectQuery, ErrorCode, Failure } from "./types.js";

export function readPost(post: unknown, verb: string): EnginePost | Failure {
  if (typeof post === "string") return { text: post };
  const { text, image, aspects } = fieldsOf(post);
  if (typeof text !== "string")
    return refuse("invalid-input", "A post is a string, or an object with a string `text`.");
  if (image != null) return refuse("unsupported-task", "This model cannot read pictures.");
  if (verb !== "aspects" || aspects == null) return { text };

  const queries = Array.isArray(aspects) ? Array.from(aspects, readAspect) : undefined;
  if (queries?.every((query) => query !== undefined)) return { text, aspects: queries };
  return refuse("invalid-input", "`aspects` is an array of names and of spans, each with a whole `start` and `end`.");
}

export function isFailure(value: unknown): value is Failure {
  return "error" in fieldsOf(value);
}

/** A measure of the work in a post, in characters. Each prompt counts like a short text. */
export function costOf({ text, aspects }: EnginePost, { sentences, explain }: Chunk["options"]): number {
  // Explaining reads a sentence again for each of its words.
  const passes = explain ? 16 : sentences ? 2 : 1;
  return passes * (text.length + 32 * (1 + (aspects?.length ?? 0)));
}

function readAspect(aspect: unknown): AspectQuery | undefined {
  if (typeof aspect === "string") return aspect;
  const { term, start, end } = fieldsOf(aspect);
  if (!isOffset(start) || !isOffset(end)) return undefined;
  if (term == null) return { start, end };
  return typeof term === "string" ? { term, start, end } : undefined;
}

function isOffset(value: unknown): value is number {
  return Number.isSafeInteger(value) && (value as number) >= 0;
}

function fieldsOf(value: unknown): Record<string, unknown> {
  return typeof value === "object" && value !== null ? (value as Record<string, unknown>) : {};
}

function refuse(code: ErrorCode, message: string): Failure {
  return { error: { code, message } };
}
