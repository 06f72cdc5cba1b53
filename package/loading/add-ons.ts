import type { Bytes } from "../bytes.js";
import type { ModelInfo } from "../engine-types.js";
import { disposed, isFailure } from "../errors.js";
import { inNode } from "../node.js";
import { Call } from "../scheduling/call.js";
import { runCall, type Scheduler } from "../scheduling/scheduler.js";
import type { Failure, LoadOptions } from "../types.js";
import type { CallNeeds, HeldPost } from "../workers/runner.js";
import { type AddOnName, isShippedCore, shippedModel } from "./assets.js";
import { openShipped } from "./open-model.js";
import { loadWasm } from "./wasm.js";

/** Fetches what only some calls need, on its first use: the shipped core's add-ons, and Node's picture decoder. */
export class AddOns {
  /** What the model can do with them. */
  readonly info: ModelInfo;
  /** The add-ons that fit the model, and whose networks it lacks. */
  readonly #wanted: Record<AddOnName, boolean>;
  /** Shared by all calls, so that aborting one of them does not end a download. */
  readonly #downloads = new Map<AddOnName, Promise<Bytes>>();
  readonly #work = new AbortController();
  #decoder?: Promise<WebAssembly.Module>;

  constructor(
    core: ModelInfo,
    private readonly scheduler: Scheduler,
    private readonly onProgress: LoadOptions["onProgress"],
  ) {
    const fits = isShippedCore(core.id);
    this.#wanted = { picture: fits && !core.pictures, sarcasm: fits && !core.tasks.includes("sarcasm") };
    const tasks = this.#wanted.sarcasm ? [...core.tasks, "sarcasm"] : core.tasks;
    this.info = { ...core, tasks, pictures: core.pictures || fits };
  }

  /** What a call needs, if anything. */
  fetchFor(verb: string, posts: (HeldPost | Failure)[]): Promise<CallNeeds> | undefined {
    const valid = posts.filter((post): post is HeldPost => !isFailure(post));
    const pictures = valid.some((post) => post.image);
    if (!pictures && (verb !== "sarcasm" || valid.length === 0)) return undefined;
    const name = pictures ? "picture" : "sarcasm";
    return Promise.all([
      this.#wanted[name] ? this.#addOn(name) : undefined,
      pictures && inNode ? this.#loadDecoder() : undefined,
    ]).then(
      ([addOn, decoder]) => ({ addOn, decoder }),
      (error: unknown) => {
        throw this.#work.signal.aborted ? disposed() : error;
      },
    );
  }

  dispose() {
    this.#work.abort();
    this.#downloads.clear();
  }

  #addOn(name: AddOnName): Promise<Bytes> {
    const options = { onProgress: this.onProgress, signal: this.#work.signal };
    const download =
      this.#downloads.get(name) ??
      openShipped(shippedModel(name), (read) => this.#check(read), options).then(
        ({ bytes }) => bytes,
        (error: unknown) => {
          this.#downloads.delete(name);
          throw error;
        },
      );
    this.#downloads.set(name, download);
    return download;
  }

  /** Only an engine can tell a good copy from a bad one, and it does so with the first chunk that needs it. */
  async #check(read: Promise<Bytes>) {
    const bytes = await read;
    const task = { verb: "sentiment", options: { sentences: false, explain: false }, needs: { addOn: bytes } };
    await runCall(this.scheduler, new Call(task, [{ text: "" }], {}));
    return { bytes };
  }

  #loadDecoder() {
    return (this.#decoder ??= loadWasm("decoder", this.#work.signal).catch((error: unknown) => {
      this.#decoder = undefined;
      throw error;
    }));
  }
}
