import type { Job } from "./job.js";
import type { Backend } from "./types.js";

/** Decides where calls run. */
export interface Scheduler {
  readonly backend: Backend;
  /** Takes on the posts of a job that have not been taken. */
  add(job: Job): void;
  /** Forgets a job that has settled. */
  drop(job: Job): void;
  dispose(): void;
}

export function runJob(scheduler: Scheduler, job: Job): Promise<unknown[]> {
  job.onSettled = () => {
    scheduler.drop(job);
  };
  job.begin();
  if (!job.settled) scheduler.add(job);
  return job.results;
}
