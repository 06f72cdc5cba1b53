import type { Bytes } from "./download.js";
import { UndertoneError } from "./errors.js";
import type { Job, Part } from "./job.js";
import type { Launcher } from "./launcher.js";
import { inNode } from "./node.js";
import { Queue } from "./queue.js";
import type { Runner } from "./runner.js";

/** Work that takes a few times as long as starting a worker, in the unit of `costOf`. */
const WORTH_A_WORKER = 8000;

const IDLE_MS = 5000;

/** Spreads calls over runners: adds some while work piles up, lets them go when idle, and replaces dead ones. */
export class Pool {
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
    first: Runner,
    private readonly size: number,
  ) {
    this.#model = model;
    this.#idle = [first];
    this.#limit = size;
  }

  checkOpen() {
    if (!this.#model) throw disposed();
  }

  run(job: Job): Promise<unknown[]> {
    job.onSettled = () => {
      this.#drop(job);
    };
    this.#queue.add(job);
    job.begin();
    this.#dispatch();
    return job.results;
  }

  dispose() {
    this.#model = undefined;
    clearTimeout(this.#idleTimer);
    this.launcher.close();
    for (const job of this.#queue.jobs()) job.fail(disposed());
    for (const { job } of this.#busy.values()) job.fail(disposed());
    for (const runner of [...this.#idle.splice(0), ...this.#busy.keys()]) runner.close();
  }

  #drop(job: Job) {
    this.#queue.remove(job);
    if (!this.launcher.inWorkers) return;
    // Wasm cannot be interrupted, and a new worker is ready sooner than a long text that nobody waits for.
    for (const [runner, work] of this.#busy) if (work.job === job && work.part.cost > WORTH_A_WORKER) runner.close();
  }

  #dispatch() {
    if (!this.#model) return;
    this.#idle = this.#idle.filter((runner) => runner.alive);
    for (let work; this.#idle.length > 0 && (work = this.#queue.take());) {
      const runner = this.#idle.shift();
      if (runner) void this.#work(runner, work.job, work.part);
    }
    if (this.#queue.cost > 0) this.#grow(this.#model);
    else if (this.#idle.length > 1 || this.#limit < this.size) this.#shrinkLater();
  }

  async #work(runner: Runner, job: Job, part: Part) {
    this.#busy.set(runner, { job, part });
    const outcome = await runner.run(part.chunk).catch((error: unknown) => ({ error }));
    // On the calling thread, nothing else could run between one chunk and the next.
    if (!this.launcher.inWorkers && this.#queue.cost > 0) await nextTask();
    this.#busy.delete(runner);
    if (this.#model) this.#idle.unshift(runner);
    if (Array.isArray(outcome)) job.deliver(part.indices, outcome);
    else job.fail(outcome.error);
    this.#dispatch();
  }

  #grow(model: Bytes) {
    clearTimeout(this.#idleTimer);
    this.#idleTimer = undefined;
    const runners = this.#busy.size;
    let backlog = this.#queue.cost;
    for (const { part } of this.#busy.values()) backlog += part.cost;
    if (this.#launching || runners >= this.#limit || backlog <= runners * WORTH_A_WORKER) return;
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
      if (runners === 0) for (const job of this.#queue.jobs()) job.fail(error);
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

function disposed() {
  return new UndertoneError("disposed", "The model was disposed.");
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
