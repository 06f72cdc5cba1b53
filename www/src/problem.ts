// The page's own failures. They carry a code, since the wording depends on the interface's language.

export type ProblemCode =
  | "bad-json"
  | "bad-quotes"
  | "bad-workbook"
  | "cell-too-long"
  | "empty-file"
  | "file-too-large"
  | "model-busy"
  | "no-pictures"
  | "page-incomplete"
  | "reader-stopped"
  | "text-too-long"
  | "too-many-columns"
  | "too-many-rows"
  | "unreadable-file"
  | "unsupported-file"
  | "wrong-encoding";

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
