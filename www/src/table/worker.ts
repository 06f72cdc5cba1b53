// Answers the page's calls to the store.

import start, { Analysis, Table } from "reader:bindings";
import wasm from "reader:wasm?url";
import { messageOf, Problem, type ProblemCode } from "../problem.js";
import { Store } from "./store.js";

export interface Call {
  id: number;
  method: keyof Store;
  args: unknown[];
}

/** An error's class does not survive the way between threads. */
export type Reply = { id: number } & ({ result: unknown } | { code: ProblemCode; value: number } | { message: string });

const bindings = () => start({ module_or_path: wasm }).then(() => ({ Analysis, Table }));
const store = new Store(bindings) as unknown as Record<keyof Store, (...args: unknown[]) => unknown>;

async function answer({ id, method, args }: Call): Promise<Reply> {
  try {
    return { id, result: await store[method](...args) };
  } catch (error) {
    return error instanceof Problem ? { id, code: error.code, value: error.value } : { id, message: messageOf(error) };
  }
}

addEventListener("message", ({ data }: MessageEvent<Call>) => {
  void answer(data).then((reply) => {
    postMessage(reply);
  });
});
