// `model.report`: the workers find what each row says, and one of them then sums those findings up.

import { kindOf } from "../bytes.js";
import { isFailure, refuse, UndertoneError } from "../errors.js";
import { Call } from "../scheduling/call.js";
import { runCall, type Scheduler } from "../scheduling/scheduler.js";
import type { Failure, Report, ReportOptions } from "../types.js";
import type { ReportStep } from "../workers/runner.js";
import { checkReportOptions } from "./options.js";
import { fieldsOf, readPosts } from "./posts.js";

const NO_OPTIONS = { sentences: false, explain: false };

export async function makeReport(scheduler: Scheduler, rows: unknown, options: ReportOptions): Promise<Report> {
  checkReportOptions(options);
  if (!Array.isArray(rows)) throw new UndertoneError("invalid-input", "A report takes an array of rows.");
  const { signal, onProgress } = options;
  const topics = Array.from(options.topics ?? []);
  const facts = Array.from(rows, readDateAndGroup);
  const posts = readPosts(rows, "report", false).map((post, index) => {
    if (isFailure(post)) return post;
    return isFailure(facts[index]) ? facts[index] : { ...post, aspects: topics };
  });

  /** A call needs a post to be given a runner. */
  async function runStep(step: ReportStep) {
    const call = new Call({ verb: "findings", options: NO_OPTIONS, step }, [{ text: "" }], { signal });
    return (await runCall(scheduler, call))[0];
  }

  await runStep({ check: posts.length, topics });
  const finding = new Call({ verb: "findings", options: NO_OPTIONS }, posts, { signal, onProgress });
  const findings = await runCall(scheduler, finding);
  const summarise = findings.map((finding, index) => (isFailure(finding) ? finding : { ...facts[index], finding }));
  return (await runStep({ summarise, topics })) as Report;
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
