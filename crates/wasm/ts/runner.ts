import type { Bytes } from "./download.js";
import type { AspectQuery, Backend, Model } from "./types.js";
import type { Wasm } from "./wasm.js";

export type ModelInfo = Pick<Model, "labels" | "tasks" | "languages">;

export interface EnginePost {
  text: string;
  aspects?: AspectQuery[];
}

/** Posts that the engine packs and runs together. */
export interface Chunk {
  verb: string;
  posts: EnginePost[];
  options: { sentences: boolean; explain: boolean };
}

/** One wasm instance, here or in a worker. It takes one request at a time, and rejects only with `UndertoneError`. */
export interface Runner {
  /** False once closed or failed: a trap leaves the instance's memory in an unknown state, and a GPU stays lost. */
  readonly alive: boolean;
  start(wasm: Wasm): Promise<void>;
  /** Takes the bytes away from the caller and hands them back, which spares a copy between threads. */
  open(bytes: Bytes, backend: Backend): Promise<{ info: ModelInfo; bytes: Bytes }>;
  /** One result or `Failure` for each post. */
  run(chunk: Chunk): Promise<unknown[]>;
  close(): void;
}
