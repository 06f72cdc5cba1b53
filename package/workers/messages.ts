import type { Bytes } from "../bytes.js";
import type { Wasm } from "../loading/wasm.js";
import type { Backend, Failure } from "../types.js";
import type { Chunk } from "./runner.js";

/** A call of a `Runner`'s method, on its way to a worker. */
export type Request = { start: Wasm } | { open: Bytes; backend: Backend } | { attach: Bytes } | { run: Chunk };

export type Reply = { value: unknown } | Failure;
