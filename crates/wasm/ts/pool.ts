import type { Bytes } from "./download.js";
import { disposed, isAboutModel } from "./errors.js";
import { feed } from "./feed.js";
import type { Job, Part } from "./job.js";
import type { Launcher } from "./launcher.js";
import { inNode } from "./node.js";
import { Queue } from "./queue.js";
import type { Runner } from "./runner.js";
import type { Scheduler } from "./scheduler.js";
import type { Backend } from "./types.js";

/**
 * Amounts of work, in the unit of `costOf`. A `chunk` has enough rows to fill the kernels, and is short enough that
 * progress, an abort or another call need not wait long. What is `worthAWorker` takes a few times as long as starting one.
 */
const COSTS = {
  cpu: { chunk: 1500, worthAWorker: 8000 },
  webgpu: { chunk: 24_000, worthAWorker: 128_000 },
};

/** How many workers of the CPU a backlog of this cost calls for. */
export const workersFor = (cost: number) => Math.ceil(cost / COSTS.cpu.worthAWorker);

const IDLE_MS = 5000;

/** Spreads calls over runners: adds some while work piles up, lets them go when idle, and replaces dead ones. */
export class Pool implements Scheduler {
  /** Called whenever a chunk's results have been delivered. */
  onAnswer?: () => void;
  /** If set, is given the job that would fail with its runner, and the part that was under way. */
  onFailure?: (job: Job, part?: Part) => void;

  readonly #queue = new Queue();
  readonly #busy = new Map<Runner, { job: Job; part: Part }>();
  #idle: Runner[];
  #launching = false;
  #idleTimer?: ReturnType<typeof setTimeout>;
  /** Gone once disposed. */
  #model?: Bytes;
  /** Lowered for the work at hand when a further worker does not start. */
  #limit: number;

  constructor(
    private readonly launcher: Launcher,
    model: Bytes,
    runners: Runner[],
    private size: number,
  ) {
    this.#model = model;
    this.#idle = runners;
    this.#limit = size;
  }

  get backend() {
    return this.launcher.backend;
  }

  /** A pool for the same model, whose one runner starts with its first job. */
  sibling(backend: Backend): Pool {
    if (!this.#model) throw disposed();
    return new Pool(this.launcher.sibling(backend), this.#model, [], 1);
  }

  /** Runners beyond the new size leave as they finish their chunks. */
  resize(size: number) {
    this.size = this.#limit = size;
    this.#dispatch();
  }

  add(job: Job) {
    if (this.#model) this.#queue.add(job);
    else job.fail(disposed());
    this.#dispatch();
  }

  /** Takes jobs out of the queue. Their chunks that are under way are still delivered. */
  withdraw(wanted: (job: Job) => boolean): Job[] {
    const jobs = this.#queue.jobs().filter(wanted);
    for (const job of jobs) this.#queue.remove(job);
    return jobs;
  }

  dispose() {
    this.#model = undefined;
    clearTimeout(this.#idleTimer);
    this.launcher.close();
    for (const job of this.#queue.jobs()) job.fail(disposed());
    for (const { job } of this.#busy.values()) job.fail(disposed());
    for (const runner of [...this.#idle.splice(0), ...this.#busy.keys()]) runner.close();
  }

  drop(job: Job) {
    this.#queue.remove(job);
    if (!this.launcher.inWorkers) return;
    // Wasm cannot be interrupted, and a new worker is ready sooner than a long text that nobody waits for.
    const { worthAWorker } = COSTS[this.backend];
    for (const [runner, work] of this.#busy) if (work.job === job && work.part.cost > worthAWorker) runner.close();
  }

  #dispatch() {
    if (!this.#model) return;
    this.#idle = this.#idle.filter((runner) => runner.alive);
    for (const runner of this.#idle.splice(Math.max(this.size - this.#busy.size, 0))) runner.close();
    for (let work; this.#idle.length > 0 && (work = this.#queue.take(COSTS[this.backend].chunk));) {
      const runner = this.#idle.shift();
      if (runner) void this.#work(runner, work.job, work.part);
    }
    if (this.#queue.cost > 0) this.#grow(this.#model);
    else if (this.#idle.length > 1 || this.#limit < this.size) this.#shrinkLater();
  }

  async #work(runner: Runner, job: Job, part: Part) {
    this.#busy.set(runner, { job, part });
    const outcome = await feed(runner, part.chunk).catch((error: unknown) => ({ error }));
    // On the calling thread, nothing else could run between one chunk and the next.
    if (!this.launcher.inWorkers && this.#queue.cost > 0) await nextTask();
    this.#busy.delete(runner);
    if (this.#model) this.#idle.unshift(runner);
    if (Array.isArray(outcome)) {
      job.deliver(part.indices, outcome);
      this.onAnswer?.();
    } else {
      this.#fail(job, outcome.error, part);
    }
    this.#dispatch();
  }

  #fail(job: Job, error: unknown, part?: Part) {
    if (this.onFailure && !job.settled && !isAboutModel(error)) this.onFailure(job, part);
    else job.fail(error);
  }

  #grow(model: Bytes) {
    clearTimeout(this.#idleTimer);
    this.#idleTimer = undefined;
    const runners = this.#busy.size;
    let backlog = this.#queue.cost;
    for (const { part } of this.#busy.values()) backlog += part.cost;
    if (this.#launching || runners >= this.#limit || runners >= workersFor(backlog)) return;
    void this.#launch(model);
  }

  async #launch(model: Bytes) {
    this.#launching = true;
    try {
      // A copy, since a worker that dies does not hand the bytes back.
      const { runner } = await this.launcher.launch(Promise.resolve(model.slice()));
      if (this.#model) this.#idle.push(runner);
      else runner.close();
    } catch (error) {
      const runners = this.#busy.size + this.#idle.length;
      this.#limit = Math.max(runners, 1);
      if (runners === 0) for (const job of this.#queue.jobs()) this.#fail(job, error);
    }
    this.#launching = false;
    this.#dispatch();
  }

  #shrinkLater() {
    if (this.#idleTimer !== undefined) return;
    this.#idleTimer = setTimeout(() => {
      this.#idleTimer = undefined;
      this.#limit = this.size;
      for (const runner of this.#idle.splice(this.#busy.size > 0 ? 0 : 1)) runner.close();
    }, IDLE_MS);
    if (inNode) (this.#idleTimer as Partial<NodeJS.Timeout>).unref?.();
  }
}

/** Unlike a timer, a message is not slowed down in a background tab. */
function nextTask(): Promise<void> {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(null);
  });
}
