import type { Bytes } from "../bytes.js";
import type { ModelInfo } from "../engine-types.js";
import { crashed } from "../errors.js";
import type { Wasm } from "../loading/wasm.js";
import type { Backend } from "../types.js";
import { LocalRunner } from "./local-runner.js";
import type { Runner } from "./runner.js";
import { WorkerRunner } from "./worker-runner.js";

interface Launched {
  runner: Runner;
  info: ModelInfo;
  bytes: Bytes;
}

/** Starts runners: in workers, or on this thread where the first worker cannot start. */
export class Launcher {
  #inWorkers: boolean;
  #workersWork = false;
  #closed = false;
  #starting?: Runner;

  constructor(
    private readonly wasm: Promise<Wasm>,
    readonly backend: Backend,
    inWorkers: boolean,
  ) {
    this.#inWorkers = inWorkers;
  }

  get inWorkers() {
    return this.#inWorkers;
  }

  /** A launcher for another backend, whose runners start where this one's do. */
  sibling(backend: Backend): Launcher {
    const sibling = new Launcher(this.wasm, backend, this.#inWorkers);
    sibling.#workersWork = this.#workersWork;
    return sibling;
  }

  /** One launch at a time. The worker boots while the wasm and the model are still on their way. */
  async launch(model: Promise<Bytes>): Promise<Launched> {
    try {
      const [runner, bytes] = await Promise.all([this.#start(), model]);
      return { runner, ...(await runner.open(bytes, this.backend)) };
    } catch (error) {
      this.#starting?.close();
      throw error;
    } finally {
      this.#starting = undefined;
    }
  }

  /** Ends the launch in progress. */
  close() {
    this.#closed = true;
    this.#starting?.close();
  }

  async #start(): Promise<Runner> {
    if (this.#closed) throw crashed("it was closed");
    const runner = (this.#starting = this.#inWorkers ? new WorkerRunner() : new LocalRunner());
    const wasm = await this.wasm;
    try {
      await runner.start(wasm);
    } catch (error) {
      const abandoned = this.#starting !== runner;
      if (abandoned || !this.#inWorkers || this.#workersWork) throw error;
      this.#inWorkers = false;
      return this.#start();
    }
    this.#workersWork = this.#inWorkers;
    return runner;
  }
}
