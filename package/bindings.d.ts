// What wasm-bindgen generates, wrapped by `scripts/lib/package.js`.

/** A build of `crates/wasm`. */
declare module "bindings:*" {
  // A `declare module` block may not have an import statement with a relative path.
  type EnginePost = import("./engine-types.js").EnginePost;
  type EngineOptions = import("./engine-types.js").EngineOptions;
  type ModelInfo = import("./engine-types.js").ModelInfo;
  type Failure = import("./types.js").Failure;

  /** A picture's own width and height, and its pixels at the size that the model reads. */
  export interface Square {
    size: [number, number];
    rgba: Uint8Array;
  }

  /** The methods that take no posts. Those that check throw what is wrong. */
  export interface Steps {
    info: () => ModelInfo;
    /** Gives the topics to ask: those named, and those that were corrected. */
    checkReport: (rows: number, topics: string[], taught?: Uint8Array) => string[];
    summarise: (rows: unknown[], topics: string[], taught?: Uint8Array) => import("./report-types.js").Report;
    checkLabels: (labels: string[]) => void;
    /** Gives a `Taught`, or a `Failure` that names a missing pack. */
    teach: (labels: string[], embeddings: (Float32Array | null)[]) => Promise<unknown>;
  }

  export interface Engine extends Steps {
    attach(bytes: Uint8Array): void;
    /** One result for each post. A `Failure` among the posts comes back in its place. */
    run(
      verb: string,
      posts: ((EnginePost & { image?: Square }) | Failure)[],
      options: EngineOptions,
      taught?: Uint8Array,
    ): Promise<unknown[]>;
    free(): void;
  }

  export interface Bindings {
    default(options: { module_or_path: WebAssembly.Module }): Promise<unknown>;
    Engine: { new (bytes: Uint8Array): Engine; onGpu(bytes: Uint8Array): Promise<Engine> };
    checkHeader(start: Uint8Array): void;
    checkSize(width: number, height: number): void;
    square(rgba: Uint8Array, columns: number, rows: number): Uint8Array;
  }

  /** Makes bindings for one new instance, which polls its futures through the function given. */
  export default function createBindings(queueMicrotask: (poll: () => void) => void): Bindings;
}

/** `crates/decoder-wasm`. */
declare module "bindings:decoder" {
  import type { Square } from "bindings:plain";

  export interface DecoderBindings {
    default(options: { module_or_path: WebAssembly.Module }): Promise<{ memory: WebAssembly.Memory }>;
    decode(bytes: Uint8Array): Square;
  }

  /** Makes bindings for one new instance. */
  export default function createBindings(): DecoderBindings;
}
