import type { Bytes } from "../bytes.js";
import type { ModelInfo } from "../engine-types.js";
import { disposed, isFailure, UndertoneError } from "../errors.js";
import { inNode } from "../node.js";
import { runStep, type Scheduler } from "../scheduling/scheduler.js";
import type { Failure, LoadOptions } from "../types.js";
import type { CallNeeds, HeldPost } from "../workers/runner.js";
import { type AddOnName, isShippedCore, isShippedPack, type ModelName, shippedModel } from "./assets.js";
import { openShipped } from "./open-model.js";
import { loadWasm } from "./wasm.js";

/** Fetches what only some calls need, on its first use: add-ons, language packs, and Node's picture decoder. */
export class AddOns {
  /** What the model can do with them. */
  readonly info: ModelInfo;
  /** The packs that have arrived, by language. */
  readonly packs = new Map<string, Bytes>();
  /** The add-ons that fit the model, and whose networks it lacks. */
  readonly #wanted: Record<AddOnName, boolean>;
  /** Shared by all calls, so that aborting one of them does not end a download. */
  readonly #downloads = new Map<ModelName, Promise<Bytes>>();
  readonly #work = new AbortController();
  #decoder?: Promise<WebAssembly.Module>;
  /** If the caller has named them, the only languages whose packs may be fetched. */
  #allowed?: readonly string[];

  constructor(
    core: ModelInfo,
    private readonly scheduler: Scheduler,
    private readonly onProgress: LoadOptions["onProgress"],
  ) {
    this.#wanted = {
      picture: isShippedCore(core.cores.picture) && !core.pictures,
      sarcasm: isShippedCore(core.cores.sarcasm) && !core.tasks.includes("sarcasm"),
    };
    const tasks = this.#wanted.sarcasm ? [...core.tasks, "sarcasm"] : core.tasks;
    this.info = { ...core, tasks, pictures: core.pictures || this.#wanted.picture };
  }

  /** What a call needs besides packs, if anything. */
  fetchFor(verb: string, posts: (HeldPost | Failure)[]): Promise<CallNeeds> | undefined {
    const valid = posts.filter((post): post is HeldPost => !isFailure(post));
    const pictures = valid.some((post) => post.image);
    if (!pictures && (verb !== "sarcasm" || valid.length === 0)) return undefined;
    const name = pictures ? "picture" : "sarcasm";
    const parts = Promise.all([
      this.#wanted[name] ? this.#download(name) : undefined,
      pictures && inNode ? this.#loadDecoder() : undefined,
    ]);
    return this.#unlessDisposed(parts).then(([addOn, decoder]) => ({ addOns: addOn && [addOn], decoder }));
  }

  /** Fetches the packs of these languages now, and no others ever. */
  async fetchOnly(languages: readonly string[]) {
    const { languages: known, packs } = this.info;
    const stranger = languages.find((language) => known.length > 0 && !known.includes(language));
    if (stranger !== undefined) {
      const message = `languages holds ${JSON.stringify(stranger)}, but this model reads ${known.join(", ")}.`;
      throw new UndertoneError("invalid-option", message);
    }
    this.#allowed = [...languages];
    await Promise.all(packs.filter((each) => languages.includes(each)).map((each) => this.fetchPack(each)));
  }

  async fetchPack(language: string) {
    const refusal = (cause: string) =>
      new UndertoneError("language-unavailable", `This needs the language pack "${language}", which ${cause}.`);
    if (this.#allowed?.includes(language) === false) throw refusal("is not among the `languages` that were loaded");
    if (!isShippedPack(language, this.info.words)) throw refusal("this release does not have for this model");
    this.packs.set(language, await this.#unlessDisposed(this.#download(language)));
  }

  dispose() {
    this.#work.abort();
    this.#downloads.clear();
    this.packs.clear();
  }

  #unlessDisposed<Result>(work: Promise<Result>): Promise<Result> {
    return work.catch((error: unknown) => {
      throw this.#work.signal.aborted ? disposed() : error;
    });
  }

  #download(name: ModelName): Promise<Bytes> {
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
    await runStep(this.scheduler, { method: "info", args: [] }, { addOns: [bytes] });
    return { bytes };
  }

  #loadDecoder() {
    return (this.#decoder ??= loadWasm("decoder", this.#work.signal).catch((error: unknown) => {
      this.#decoder = undefined;
      throw error;
    }));
  }
}
