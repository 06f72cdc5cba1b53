import { useEffect, useState } from "preact/hooks";

interface Answer<Result> {
  result?: Result;
  error?: unknown;
  /** Whether `result` is still that of earlier inputs. */
  stale: boolean;
  retry: () => void;
}

/**
 * Runs `ask` whenever the inputs have been still for `delay` milliseconds; without `ask` there is no answer. A change
 * aborts the work for the one before, so that a late answer never replaces a newer one.
 */
export function useAnswer<Result>(
  ask: ((signal: AbortSignal) => Promise<Result>) | undefined,
  inputs: unknown[],
  delay = 0,
): Answer<Result> {
  const [attempt, setAttempt] = useState(0);
  const [state, setState] = useState<{ result?: Result; error?: unknown; key?: unknown[] }>({});
  const key = [...inputs, attempt, ask === undefined];
  useEffect(() => {
    if (!ask) {
      setState({});
      return;
    }
    const work = new AbortController();
    const settle = (outcome: typeof state) => {
      if (!work.signal.aborted) setState({ ...outcome, key });
    };
    const timer = setTimeout(() => {
      ask(work.signal).then(
        (result) => {
          settle({ result });
        },
        (error: unknown) => {
          settle({ error });
        },
      );
    }, delay);
    return () => {
      clearTimeout(timer);
      work.abort();
    };
  }, key);

  const stale = ask !== undefined && !key.every((input, index) => Object.is(input, state.key?.[index]));
  const retry = () => {
    setAttempt(attempt + 1);
  };
  return { result: ask && state.result, error: ask && !stale ? state.error : undefined, stale, retry };
}
