import plain from "bindings:plain";
import relaxed, { type Bindings, type Engine, type Square } from "bindings:relaxed";
import type { Bytes } from "../bytes.js";
import { crashed, isFailure, isFatal, isRefusal, refuse, revive } from "../errors.js";
import type { Wasm } from "../loading/wasm.js";
import { decodeInBrowser } from "../pictures/decode-in-browser.js";
import { NodeDecoder } from "../pictures/decode-in-node.js";
import type { PackedImage } from "../pictures/held-image.js";
import type { Backend, Failure } from "../types.js";
import type { Chunk, Runner, Step } from "./runner.js";

/** Runs the engine on this thread. */
export class LocalRunner implements Runner {
  alive = true;
  #bindings?: Bindings;
  #engine?: Engine;
  #decoder?: NodeDecoder;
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

  attach(addOn: Bytes) {
    return this.#guard(() => {
      this.#running().engine.attach(addOn);
    });
  }

  run({ verb, posts, options, decoder, step, taught }: Chunk) {
    return this.#guard(async () => {
      if (step) return [await this.#runStep(step)];
      const decoded = [];
      for (const post of posts) {
        const image = post.image && (await this.#decode(post.image, decoder));
        decoded.push(isFailure(image) ? image : { ...post, image });
      }
      return this.#running().engine.run(verb, decoded, options, taught);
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
    this.#bindings = this.#engine = this.#decoder = undefined;
    this.alive = false;
  }

  #running() {
    if (!this.#bindings || !this.#engine) throw new Error("it has no model");
    return { bindings: this.#bindings, engine: this.#engine };
  }

  #runStep({ method, args }: Step): unknown {
    const { engine } = this.#running();
    return Reflect.apply(engine[method], engine, args);
  }

  async #decode(image: PackedImage, decoder?: WebAssembly.Module): Promise<Square | Failure> {
    if (isFailure(image)) return image;
    const { bindings } = this.#running();
    try {
      if (!decoder) return await decodeInBrowser(image, bindings);
      return await (this.#decoder ??= new NodeDecoder(decoder)).decode(image as Bytes);
    } catch (thrown) {
      if (!isRefusal(thrown)) throw thrown;
      return refuse(thrown.code, thrown.message);
    }
  }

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
