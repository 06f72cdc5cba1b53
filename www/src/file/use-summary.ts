import { useEffect, useState } from "preact/hooks";
import type { Subject } from "../table/finding.js";
import type { Summary } from "../table/summary.js";
import type { Run } from "./run.js";

/** A summary, with the question that it answers. */
interface Shown {
  summary: Summary;
  group: string | null;
  subject: Subject | undefined;
  /** The rows that had been analysed when it was asked for. */
  done: number;
}

/**
 * Follows the run. The store is asked again only once it has answered and rested twice as long, so that summing up a
 * large file neither piles up requests nor starves the analysis. `inputs` are what else the summary depends on.
 */
export function useSummary(run: Run, group: string | null, subject: Subject | undefined, inputs: unknown[]) {
  const [shown, setShown] = useState<Shown>();
  const [answered, setAnswered] = useState<unknown[]>([]);
  const [asking, setAsking] = useState(false);
  const progress = run.progress.value;
  const question = [progress, group, subject, ...inputs];
  const stale = question.some((each, index) => each !== answered[index]);

  useEffect(() => {
    if (!stale || asking || !progress) return;
    const began = performance.now();
    setAsking(true);
    void run.store
      .call("summary", group, subject)
      .then(
        (summary) => {
          setShown({ summary, group, subject, done: progress.done });
        },
        (error: unknown) => (run.error.value = error),
      )
      .finally(() => {
        setAnswered(question);
        setTimeout(setAsking, run.running.value ? 2 * (performance.now() - began) : 0, false);
      });
  });
  return { shown, stale };
}
