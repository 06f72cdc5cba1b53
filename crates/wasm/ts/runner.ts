import type { Bytes } from "./download.js";
import type { HeldImage, PackedImage } from "./image.js";
import type { AspectQuery, Backend, Model } from "./types.js";
import type { Wasm } from "./wasm.js";

export interface ModelInfo extends Pick<Model, "labels" | "tasks" | "languages" | "pictures"> {
  /** The file's checksum. */
  id: string;
}

interface EnginePost<Image> {
  text: string;
  aspects?: AspectQuery[];
  image?: Image;
  context?: string[];
  authorHistory?: string[];
  forumHistory?: string[];
}

/** A post while it waits on the calling thread. */
export type CallPost = EnginePost<HeldImage>;

/** Posts that the engine packs and runs together. */
export interface Chunk {
  verb: string;
  posts: EnginePost<PackedImage>[];
  options: { sentences: boolean; explain: boolean };
  /** In Node, if a post has a picture. */
  decoder?: WebAssembly.Module;
}

/** What a call needs beyond its model. */
export interface Needs extends Pick<Chunk, "decoder"> {
  addOn?: Bytes;
}

/** A chunk before it is given to a runner. */
export interface CallChunk extends Pick<Chunk, "verb" | "options"> {
  posts: CallPost[];
  needs?: Needs;
}

/** One wasm instance, here or in a worker. It takes one request at a time, and rejects only with `UndertoneError`. */
export interface Runner {
  /** False once closed or failed: a trap leaves the instance's memory in an unknown state, and a GPU stays lost. */
  readonly alive: boolean;
  start(wasm: Wasm): Promise<void>;
  /** Takes the bytes away from the caller and hands them back, which spares a copy between threads. */
  open(bytes: Bytes, backend: Backend): Promise<{ info: ModelInfo; bytes: Bytes }>;
  /** Leaves the bytes with the caller. */
  attach(addOn: Bytes): Promise<void>;
  /** One result or `Failure` for each post. */
  run(chunk: Chunk): Promise<unknown[]>;
  close(): void;
}
