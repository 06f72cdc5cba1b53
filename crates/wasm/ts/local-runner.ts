import plain from "bindings:plain";
import relaxed, { type Bindings, type Engine } from "bindings:relaxed";
import type { Bytes } from "./download.js";
import { crashed, revive } from "./errors.js";
import type { Chunk, Runner } from "./runner.js";
import type { Failure } from "./types.js";
import type { Wasm } from "./wasm.js";

/** Runs the engine on this thread. */
export class LocalRunner implements Runner {
  alive = true;
  #bindings?: Bindings;
  #engine?: Engine;
  #onTrap?: (trap: unknown) => void;

  start({ build, module }: Wasm) {
    return this.#guard(async () => {
      // A trap in a future is thrown from a microtask, where it would end a Node process and settle no promise.
      this.#bindings = { plain, relaxed }[build]((poll) => {
        queueMicrotask(() => {
          try {
            poll();
          } catch (trap) {
            this.#onTrap?.(trap);
          }
        });
      });
      await this.#bindings.default({ module_or_path: module });
    });
  }

  open(bytes: Bytes) {
    return this.#guard(() => {
      if (!this.#bindings) throw new Error("it is not running");
      this.#engine = new this.#bindings.Engine(bytes);
      return { info: this.#engine.info(), bytes };
    });
  }

  run({ verb, posts, options }: Chunk) {
    return this.#guard(() => {
      if (!this.#engine) throw new Error("it has no model");
      return this.#engine.run(verb, posts, options);
    });
  }

  close() {
    // Wasm memory never shrinks; it comes back only when the whole instance is collected.
    this.#bindings = this.#engine = undefined;
    this.alive = false;
  }

  /** The engine's refusals are plain objects with a code. Whatever else it throws is a crash. */
  async #guard<T>(action: () => T | Promise<T>): Promise<T> {
    try {
      return await new Promise<T>((resolve, reject) => {
        this.#onTrap = reject;
        Promise.resolve(action()).then(resolve, reject);
      });
    } catch (thrown) {
      if (isRefusal(thrown)) throw revive(thrown);
      this.close();
      throw crashed(thrown);
    } finally {
      this.#onTrap = undefined;
    }
  }
}

function isRefusal(thrown: unknown): thrown is Failure["error"] {
  return typeof (thrown as { code?: unknown } | undefined)?.code === "string";
}
