import { useEffect, useState } from "preact/hooks";
import type { Summary } from "../table/summary.js";
import type { Results } from "./results.js";

/** While rows come in, the store rests this many times as long as it took to sum them up. */
const REST = 12;

/**
 * Follows the results, so that summing up a large file neither piles up requests nor starves the analysis. What the
 * user changes is answered without a rest. `inputs` are what else the summary depends on.
 */
export function useSummary(results: Results, running: boolean, inputs: unknown[]) {
  const [shown, setShown] = useState<{ summary: Summary; group: string | null }>();
  const [answered, setAnswered] = useState<unknown[]>([]);
  const [asking, setAsking] = useState(false);
  const [resting, setResting] = useState(false);
  const { view } = results;
  const question = [results.progress.value, view.group, view.edits, ...inputs];
  const changed = question.map((each, index) => each !== answered[index]);
  const stale = changed.includes(true);

  useEffect(() => {
    if (!stale || asking || !results.progress.value) return;
    if (running && resting && !changed.includes(true, 1)) return;
    const began = performance.now();
    setAsking(true);
    void results.store
      .call("summary", view)
      .then(
        (summary) => {
          setShown({ summary, group: view.group });
        },
        (error: unknown) => (results.error.value = error),
      )
      .finally(() => {
        setAnswered(question);
        setAsking(false);
        setResting(true);
        setTimeout(setResting, REST * (performance.now() - began), false);
      });
  });
  return { shown, stale };
}
