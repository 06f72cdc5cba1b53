import type { Backend } from "../types.js";
import type { Call } from "./call.js";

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
