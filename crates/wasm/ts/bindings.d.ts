/** What wasm-bindgen generates for a build of `crates/wasm`, wrapped by `scripts/lib/package.js`. */
declare module "bindings:*" {
  export interface Engine {
    info(): { labels: string[]; tasks: string[]; languages: string[] };
    run(verb: string, posts: unknown[], options: { sentences: boolean; explain: boolean }): Promise<unknown[]>;
    free(): void;
  }

  export interface Bindings {
    default(options: { module_or_path: WebAssembly.Module }): Promise<unknown>;
    Engine: { new (bytes: Uint8Array): Engine; onGpu(bytes: Uint8Array): Promise<Engine> };
  }

  /** Makes bindings for one new instance, which polls its futures through the function given. */
  export default function createBindings(queueMicrotask: (poll: () => void) => void): Bindings;
}
