import plain from "bindings:plain";
import relaxed, { type Bindings, type Engine } from "bindings:relaxed";
import type { Bytes } from "./download.js";
import { crashed, isFatal, revive } from "./errors.js";
import type { Chunk, Runner } from "./runner.js";
import type { Backend, Failure } from "./types.js";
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

  open(bytes: Bytes, backend: Backend) {
    return this.#guard(async () => {
      if (!this.#bindings) throw new Error("it is not running");
      const { Engine } = this.#bindings;
      this.#engine = backend === "cpu" ? new Engine(bytes) : await Engine.onGpu(bytes);
      if (!this.alive) throw new Error("it was closed");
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
    try {
      // Destroys the GPU's device, which would otherwise hold its memory until garbage is collected.
      this.#engine?.free();
    } catch {
      // An instance that has trapped may trap again.
    }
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
      const error = isRefusal(thrown) ? revive(thrown) : crashed(thrown);
      if (isFatal(error)) this.close();
      throw error;
    } finally {
      this.#onTrap = undefined;
    }
  }
}

function isRefusal(thrown: unknown): thrown is Failure["error"] {
  return typeof (thrown as { code?: unknown } | undefined)?.code === "string";
}
