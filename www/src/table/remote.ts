// The page's handle on a store in a worker of its own.

import { Problem } from "../problem.js";
import type { Store } from "./store.js";
import type { Call, Reply } from "./worker.js";

export class RemoteStore {
  readonly #worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  readonly #waiting = new Map<number, (reply: Reply) => void>();
  #calls = 0;
  #stopped = false;

  constructor() {
    this.#worker.addEventListener("message", ({ data }: MessageEvent<Reply>) => this.#waiting.get(data.id)?.(data));
    this.#worker.addEventListener("error", () => {
      this.close();
    });
  }

  async call<Method extends keyof Store>(
    method: Method,
    ...args: Parameters<Store[Method]>
  ): Promise<Awaited<ReturnType<Store[Method]>>> {
    if (this.#stopped) throw new Problem("reader-stopped");
    const id = this.#calls++;
    const reply = await new Promise<Reply>((resolve) => {
      this.#waiting.set(id, resolve);
      this.#worker.postMessage({ id, method, args } satisfies Call);
    });
    this.#waiting.delete(id);
    if ("result" in reply) return reply.result as Awaited<ReturnType<Store[Method]>>;
    throw "code" in reply ? new Problem(reply.code, reply.value) : new Error(reply.message);
  }

  /** Frees the file's memory, and rejects the calls under way. */
  close() {
    this.#stopped = true;
    this.#worker.terminate();
    for (const [id, settle] of this.#waiting) settle({ id, code: "reader-stopped", value: 0 });
  }
}
