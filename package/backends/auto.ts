import type { Call, TakenChunk } from "../scheduling/call.js";
import { type Pool, workersFor } from "../scheduling/pool.js";
import type { Scheduler } from "../scheduling/scheduler.js";
import type { Backend } from "../types.js";
import { isSoftware, requireAdapter } from "./gpu-adapter.js";
import { measure } from "./speed.js";

/** A GPU that is barely ahead in a short trial is not worth its memory. */
const MARGIN = 1.25;

/** The costs of calls from a few words to thousands of texts. */
const CALL_COSTS = [64, 256, 1024, 4096, 16_384, 65_536];

interface Resources {
  cores: number;
  /** The most workers of the CPU, while it has no rival. */
  cpuWorkers: number;
  /** The most workers of the CPU and the GPU together; at least two. */
  maxWorkers?: number;
}

/**
 * Starts on the CPU. After the first answer it times both backends in a spare worker, for which no call waits, and
 * from then on sends each call to the one that is faster for its size. A GPU that fails is not used again.
 */
export class AutoScheduler implements Scheduler {
  /** Where the latest call went. */
  backend: Backend = "cpu";
  /** The spare worker: on trial, and then the GPU's. */
  #spare?: Pool;
  /** Set while the GPU is in service. */
  #gpuWins?: (cost: number) => boolean;

  constructor(
    private readonly cpu: Pool,
    private readonly verb: string,
    private readonly resources: Resources,
  ) {
    cpu.onAnswer = () => {
      cpu.onAnswer = undefined;
      // Whatever keeps the GPU from starting, the CPU goes on.
      this.#tryGpu().catch(() => {
        this.#retireGpu();
      });
    };
  }

  add(call: Call) {
    const pool = (this.#gpuWins?.(call.remaining) ? this.#spare : undefined) ?? this.cpu;
    this.backend = pool.backend;
    pool.add(call);
  }

  drop(call: Call) {
    this.cpu.drop(call);
    this.#spare?.drop(call);
  }

  dispose() {
    this.cpu.dispose();
    this.#spare?.dispose();
  }

  async #tryGpu() {
    // The caller hears of the first answer before the browser starts its GPU process.
    await new Promise((resolve) => setTimeout(resolve));
    if (isSoftware(await requireAdapter())) return;
    const { cores, cpuWorkers, maxWorkers = Infinity } = this.resources;
    this.cpu.resize(Math.min(cpuWorkers, maxWorkers - 1));
    const cpuTime = await measure(this.#useSpare("cpu"), this.verb);
    const gpu = this.#useSpare("webgpu");
    const gpuTime = await measure(gpu, this.verb);

    const wins = (cost: number) =>
      MARGIN * gpuTime(cost) < cpuTime(cost) / Math.min(workersFor(cost), cpuWorkers, cores);
    if (!CALL_COSTS.some(wins)) {
      this.#retireGpu();
      return;
    }
    this.#gpuWins = wins;
    gpu.onFailure = (call, taken) => {
      this.#retireGpu(call, taken);
    };
    for (const call of this.cpu.withdraw((call) => wins(call.remaining))) this.add(call);
  }

  #useSpare(backend: Backend): Pool {
    this.#spare?.dispose();
    return (this.#spare = this.cpu.sibling(backend));
  }

  /** Frees the GPU, and gives its work to the CPU, with the part of a call that it failed on. */
  #retireGpu(failed?: Call, taken?: TakenChunk) {
    const calls = new Set(this.#spare?.withdraw(() => true));
    if (failed && taken) calls.add(failed.putBack(taken));
    this.#spare?.dispose();
    this.#spare = this.#gpuWins = undefined;
    this.cpu.resize(this.resources.cpuWorkers);
    for (const call of calls) this.add(call);
  }
}
