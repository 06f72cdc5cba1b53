import createBindings, { type DecoderBindings } from "bindings:decoder";
import type { Square } from "bindings:relaxed";
import type { Bytes } from "../bytes.js";
import { isRefusal, messageOf, UndertoneError } from "../errors.js";

/** An instance that has grown past this is dropped, since wasm memory never shrinks. */
const KEPT_BYTES = 32 * 2 ** 20;

/** Decodes in a wasm instance of its own, so that neither a trap nor a large photo harms the engine's. */
export class NodeDecoder {
  #idle?: { bindings: DecoderBindings; memory: WebAssembly.Memory };

  constructor(private readonly module: WebAssembly.Module) {}

  async decode(bytes: Bytes): Promise<Square> {
    const instance = this.#idle ?? (await this.#start());
    // Only an instance that returns is kept: one that has thrown may have trapped.
    this.#idle = undefined;
    try {
      const square = instance.bindings.decode(bytes);
      if (instance.memory.buffer.byteLength <= KEPT_BYTES) this.#idle = instance;
      return square;
    } catch (thrown) {
      if (isRefusal(thrown)) throw thrown;
      throw new UndertoneError("invalid-image", `The decoder stopped on this picture: ${messageOf(thrown)}`);
    }
  }

  async #start() {
    const bindings = createBindings();
    const { memory } = await bindings.default({ module_or_path: this.module });
    return { bindings, memory };
  }
}
