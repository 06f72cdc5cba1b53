// Calls into the page's own wasm, which holds the file reader and the report.

import type { Analysis, Table } from "reader:bindings";
import { Problem } from "../problem.js";
import type { Failure } from "./reader-types.js";

export interface Bindings {
  Table: typeof Table;
  Analysis: typeof Analysis;
}

/** Throws the wasm's failures as the page's. */
export function attempt<Result>(call: () => Result): Result {
  try {
    return call();
  } catch (thrown) {
    // Anything else is a trap, as when memory runs out.
    if (typeof thrown !== "string") throw new Problem("reader-stopped");
    const { code, value, message } = JSON.parse(thrown) as Failure;
    throw code ? new Problem(code, value) : new Error(message);
  }
}

export const parsed = (call: () => string): unknown => JSON.parse(attempt(call));

/** A text from here may hold half a character, which Rust would refuse. */
export const toJson = (value: unknown) =>
  JSON.stringify(value, (_, each: unknown) => (typeof each === "string" ? each.replace(/\p{Cs}/gu, "\uFFFD") : each));
