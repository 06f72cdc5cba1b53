// `model.report`: the workers find what each row says, and one of them then sums those findings up.

import { kindOf } from "../bytes.js";
import { isFailure, refuse, UndertoneError } from "../errors.js";
import { NO_OPTIONS } from "../scheduling/scheduler.js";
import type { Failure, Report, ReportOptions } from "../types.js";
import type { Caller } from "./caller.js";
import { checkReportOptions } from "./options.js";
import { fieldsOf, readPosts } from "./posts.js";
import { readTaught } from "./teach.js";

export async function makeReport(caller: Caller, rows: unknown, options: ReportOptions): Promise<Report> {
  checkReportOptions(options);
  if (!Array.isArray(rows)) throw new UndertoneError("invalid-input", "A report takes an array of rows.");
  const { signal, onProgress } = options;
  const named = Array.from(options.topics ?? []);
  const [facts, texts] = [Array.from(rows, readDateAndGroup), readPosts(rows, "report", false)];
  const taught = options.taught === undefined ? undefined : await readTaught(options.taught, signal);
  const topics = (await caller.step(
    { method: "checkReport", args: [texts.length, named, taught] },
    signal,
  )) as string[];
  const posts = texts.map((post, index) => {
    if (isFailure(post)) return post;
    return isFailure(facts[index]) ? facts[index] : { ...post, aspects: topics };
  });
  const findings = await caller.run({ verb: "findings", options: NO_OPTIONS }, posts, { signal, onProgress });
  const read = findings.map((finding, index) => (isFailure(finding) ? finding : { ...facts[index], finding }));
  return (await caller.step({ method: "summarise", args: [read, topics, taught] }, signal)) as Report;
}

/** The engine reads the date's text. A `Date` counts on its day in UTC. */
function readDateAndGroup(row: unknown): { date?: string; group?: string } | Failure {
  const { date: given, group } = fieldsOf(row);
  // Null for an invalid `Date`.
  const date: unknown = kindOf(given) === "Date" ? (given as Date).toJSON() : (given ?? "");
  if (typeof date !== "string") return refuse("invalid-input", "`date` is a valid Date, or an ISO string.");
  if (group != null && typeof group !== "string") return refuse("invalid-input", "`group` is a string.");
  return { date: date.trim() || undefined, group: group ?? undefined };
}
