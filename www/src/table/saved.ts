// A saved report: what the command and the package write, to which the page adds the reviews' texts.

import type { Report } from "undertone";
import { Problem } from "../problem.js";
import { MAX_REPORT_MB } from "./limits.js";
import type { Post } from "./reader-types.js";

/** A row's words, and the number that it has in the user's file. */
export interface Text extends Post {
  line: number;
}

export interface Source {
  /** The rows of the file, of which a stopped analysis has only the first. */
  rows: number;
  texts: Text[];
}

const SIGN = /"format"\s*:\s*"undertone-report"/;

export const writeSaved = (report: Report, source: Source | undefined) =>
  new Blob([JSON.stringify({ ...report, source })], { type: "application/json" });

/** The file's text, if it is a saved report. */
export async function readSaved(file: File): Promise<string | undefined> {
  const textOf = (blob: Blob) => blob.text().catch(() => Promise.reject(new Problem("unreadable-file")));
  if (!SIGN.test(await textOf(file.slice(0, 200)))) return undefined;
  if (file.size > MAX_REPORT_MB * 1e6) throw new Problem("file-too-large", MAX_REPORT_MB);
  return textOf(file);
}

function isText(value: unknown): value is Text {
  const { line, text, title = "" } = (value ?? {}) as Record<string, unknown>;
  return typeof line === "number" && typeof text === "string" && typeof title === "string";
}

export function sourceOf(json: string): Source | undefined {
  const { source } = JSON.parse(json) as { source?: { rows?: unknown; texts?: unknown } | null };
  if (!source) return undefined;
  const { rows, texts } = source;
  if (typeof rows !== "number" || !Array.isArray(texts) || !texts.every(isText)) throw new Problem("bad-report");
  return { rows, texts };
}
