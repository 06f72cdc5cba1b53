import type { Bytes } from "../bytes.js";
import { crashed, isFatal, revive } from "../errors.js";
import type { Wasm } from "../loading/wasm.js";
import { transferablesOf } from "../pictures/held-image.js";
import type { Backend } from "../types.js";
import type { Reply, Request } from "./messages.js";
import type { Chunk, Runner } from "./runner.js";
import { spawnThread, type Thread } from "./thread.js";

/** Runs the engine in a worker, whose script starts to load at once. */
export class WorkerRunner implements Runner {
  #thread?: Thread;
  #death?: Error;
  #pending?: { resolve: (value: unknown) => void; reject: (error: Error) => void };

  readonly #spawned = spawnThread({
    onReply: (reply) => {
      this.#receive(reply);
    },
    onDeath: (cause) => {
      this.#end(crashed(cause));
    },
  }).then(
    (thread) => {
      if (this.alive) this.#thread = thread;
      else thread.terminate();
    },
    (cause: unknown) => {
      this.#end(crashed(cause));
    },
  );

  get alive() {
    return !this.#death;
  }

  async start(wasm: Wasm) {
    await this.#spawned;
    await this.#send({ start: wasm });
  }

  open(bytes: Bytes, backend: Backend) {
    return this.#send({ open: bytes, backend }, [bytes.buffer]) as ReturnType<Runner["open"]>;
  }

  async attach(addOn: Bytes) {
    await this.#send({ attach: addOn });
  }

  run(chunk: Chunk) {
    const transfer = chunk.posts.flatMap(({ image }) => transferablesOf(image));
    return this.#send({ run: chunk }, transfer) as ReturnType<Runner["run"]>;
  }

  close() {
    this.#end(crashed("its worker was closed"));
  }

  #send(request: Request, transfer: Transferable[] = []) {
    return new Promise((resolve, reject) => {
      if (this.#death) throw this.#death;
      this.#pending = { resolve, reject };
      try {
        this.#thread?.post(request, transfer);
      } catch (cause) {
        this.#end(crashed(cause));
      }
    });
  }

  #receive(reply: Reply) {
    if ("value" in reply) this.#pending?.resolve(reply.value);
    else if (isFatal(reply.error)) this.#end(revive(reply.error));
    else this.#pending?.reject(revive(reply.error));
    this.#pending = undefined;
  }

  #end(error: Error) {
    this.#death ??= error;
    this.#thread?.terminate();
    this.#pending?.reject(error);
    this.#thread = this.#pending = undefined;
  }
}
