// The page's own failures. They carry a code, since the wording depends on the interface's language.

import type { Code } from "./table/reader-types.js";

export type ProblemCode =
  | Code
  | "empty-file"
  | "model-busy"
  | "no-pictures"
  | "page-incomplete"
  | "reader-stopped"
  | "text-too-long"
  | "unreadable-file";

export class Problem extends Error {
  /** `value` is the row or the limit that the message names. */
  constructor(
    readonly code: ProblemCode,
    readonly value = 0,
  ) {
    super(code);
  }
}

export const messageOf = (thrown: unknown) => (thrown instanceof Error ? thrown.message : String(thrown));
