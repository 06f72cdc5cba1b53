import type { Backend } from "../types.js";
import type { CallNeeds, Step } from "../workers/runner.js";
import { Call } from "./call.js";

/** Decides where calls run. */
export interface Scheduler {
  readonly backend: Backend;
  /** Takes on the posts of a call that have not been taken. */
  add(call: Call): void;
  /** Forgets a call that has settled. */
  drop(call: Call): void;
  dispose(): void;
}

export function runCall(scheduler: Scheduler, call: Call): Promise<unknown[]> {
  call.onSettled = () => {
    scheduler.drop(call);
  };
  call.begin();
  if (!call.settled) scheduler.add(call);
  return call.results;
}

export const NO_OPTIONS = { sentences: false, explain: false };

/** Has one runner take a step that is about no single post. It waits in the queue like an empty one. */
export async function runStep(scheduler: Scheduler, step: Step, needs?: CallNeeds, signal?: AbortSignal) {
  const call = new Call({ verb: step.method, options: NO_OPTIONS, step, needs }, [{ text: "" }], { signal });
  return (await runCall(scheduler, call))[0];
}
