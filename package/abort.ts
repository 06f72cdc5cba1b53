import { aborted } from "./errors.js";

/** Each signal gets one listener, however many calls share it: Node warns of more than ten. */
const watchers = new WeakMap<AbortSignal, Set<() => void>>();

function notify(this: AbortSignal) {
  for (const watcher of [...(watchers.get(this) ?? [])]) watcher();
}

/** Calls `watcher` when the signal is aborted, or now if it has been. Returns what ends the watch. */
export function onAbort(signal: AbortSignal, watcher: () => void): () => void {
  const all = watchers.get(signal) ?? new Set();
  watchers.set(signal, all.add(watcher));
  signal.addEventListener("abort", notify);
  if (signal.aborted) watcher();
  return () => {
    if (all.delete(watcher) && all.size === 0) signal.removeEventListener("abort", notify);
  };
}

/** Stops waiting when the signal is aborted. The work itself goes on. */
export function untilAborted<T>(work: Promise<T>, signal?: AbortSignal): Promise<T> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const unwatch = onAbort(signal, () => {
      reject(aborted(signal));
    });
    void work.then(resolve, reject).finally(unwatch);
  });
}
