import type { Steps } from "bindings:relaxed";
import type { Bytes } from "../bytes.js";
import type { EngineOptions, EnginePost, ModelInfo } from "../engine-types.js";
import type { Wasm } from "../loading/wasm.js";
import type { HeldImage, PackedImage } from "../pictures/held-image.js";
import type { Backend } from "../types.js";

type PostWith<Image> = EnginePost & { image?: Image };

/** A post while it waits on the calling thread. */
export type HeldPost = PostWith<HeldImage>;

/** A call of one of the engine's methods that come before or after the work on each post. */
export type Step = { [Method in keyof Steps]: { method: Method; args: Parameters<Steps[Method]> } }[keyof Steps];

/** Posts that the engine packs and runs together. */
export interface Chunk {
  verb: string;
  posts: PostWith<PackedImage>[];
  options: EngineOptions;
  /** In Node, if a post has a picture. */
  decoder?: WebAssembly.Module;
  /** For `classify`: the file of taught labels. */
  taught?: Bytes;
  /** Done in the place of the verb, with one result. */
  step?: Step;
}

/** What a call needs beyond its model. */
export interface CallNeeds extends Pick<Chunk, "decoder"> {
  /** Add-ons and language packs. */
  addOns?: readonly Bytes[];
}

/** A chunk before it is given to a runner. */
export interface HeldChunk extends Pick<Chunk, "verb" | "options" | "step" | "taught"> {
  posts: HeldPost[];
  needs?: CallNeeds;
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
