import type { Bytes } from "../bytes.js";
import { disposed, isAboutInput } from "../errors.js";
import { inNode } from "../node.js";
import type { Backend } from "../types.js";
import type { Launcher } from "../workers/launcher.js";
import { runChunk } from "../workers/run-chunk.js";
import type { Runner } from "../workers/runner.js";
import type { Call, TakenChunk } from "./call.js";
import { Queue } from "./queue.js";
import type { Scheduler } from "./scheduler.js";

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
  /** If set, is given the call that would fail with its runner, and the chunk that was under way. */
  onFailure?: (call: Call, taken?: TakenChunk) => void;

  readonly #queue = new Queue();
  readonly #busy = new Map<Runner, { call: Call; taken: TakenChunk }>();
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

  /** A pool for the same model, whose one runner starts with its first call. */
  sibling(backend: Backend): Pool {
    if (!this.#model) throw disposed();
    return new Pool(this.launcher.sibling(backend), this.#model, [], 1);
  }

  /** Runners beyond the new size leave as they finish their chunks. */
  resize(size: number) {
    this.size = this.#limit = size;
    this.#dispatch();
  }

  add(call: Call) {
    if (this.#model) this.#queue.add(call);
    else call.fail(disposed());
    this.#dispatch();
  }

  /** Takes calls out of the queue. Their chunks that are under way are still delivered. */
  withdraw(wanted: (call: Call) => boolean): Call[] {
    const calls = this.#queue.calls().filter(wanted);
    for (const call of calls) this.#queue.remove(call);
    return calls;
  }

  dispose() {
    this.#model = undefined;
    clearTimeout(this.#idleTimer);
    this.launcher.close();
    for (const call of this.#queue.calls()) call.fail(disposed());
    for (const { call } of this.#busy.values()) call.fail(disposed());
    for (const runner of [...this.#idle.splice(0), ...this.#busy.keys()]) runner.close();
  }

  drop(call: Call) {
    this.#queue.remove(call);
    if (!this.launcher.inWorkers) return;
    // Wasm cannot be interrupted, and a new worker is ready sooner than a long text that nobody waits for.
    const { worthAWorker } = COSTS[this.backend];
    for (const [runner, work] of this.#busy) if (work.call === call && work.taken.cost > worthAWorker) runner.close();
  }

  #dispatch() {
    if (!this.#model) return;
    this.#idle = this.#idle.filter((runner) => runner.alive);
    for (const runner of this.#idle.splice(Math.max(this.size - this.#busy.size, 0))) runner.close();
    for (let work; this.#idle.length > 0 && (work = this.#queue.take(COSTS[this.backend].chunk));) {
      const runner = this.#idle.shift();
      if (runner) void this.#work(runner, work.call, work.taken);
    }
    if (this.#queue.cost > 0) this.#grow(this.#model);
    else if (this.#idle.length > 1 || this.#limit < this.size) this.#shrinkLater();
  }

  async #work(runner: Runner, call: Call, taken: TakenChunk) {
    this.#busy.set(runner, { call, taken });
    const outcome = await runChunk(runner, taken.chunk).catch((error: unknown) => ({ error }));
    // On the calling thread, nothing else could run between one chunk and the next.
    if (!this.launcher.inWorkers && this.#queue.cost > 0) await nextTask();
    this.#busy.delete(runner);
    if (this.#model) this.#idle.unshift(runner);
    if (Array.isArray(outcome)) {
      call.deliver(taken.indices, outcome);
      this.onAnswer?.();
    } else {
      this.#fail(call, outcome.error, taken);
    }
    this.#dispatch();
  }

  #fail(call: Call, error: unknown, taken?: TakenChunk) {
    if (this.onFailure && !call.settled && !isAboutInput(error)) this.onFailure(call, taken);
    else call.fail(error);
  }

  #grow(model: Bytes) {
    clearTimeout(this.#idleTimer);
    this.#idleTimer = undefined;
    const runners = this.#busy.size;
    let backlog = this.#queue.cost;
    for (const { taken } of this.#busy.values()) backlog += taken.cost;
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
      if (runners === 0) for (const call of this.#queue.calls()) this.#fail(call, error);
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
