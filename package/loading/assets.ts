// The files that ship beside this code. Bundlers copy a file only where they see `new URL` with a literal.
// The build puts a hash of its contents into each name, so that no cache can mix two releases.

import { inNode } from "../node.js";

/** Set by the build. A compressed response does not tell its full size. */
declare const MODEL_BYTES: Record<ModelName, number>;
/** Set by the build: the id of the core that the add-ons were trained on. */
declare const CORE_ID: string;
/** Set by the build: the id of the word embeddings that the packs continue. */
declare const WORDS_ID: string;

export type AddOnName = "picture" | "sarcasm";
export type ModelName = keyof typeof modelUrls;

/**
 * Next.js gives an imitation of a URL that has only a path, `/_next/static/media/NAME.HASH.EXT`. On a server, the file
 * still lies beside this module's source, which is what Next.js makes of a bare `import.meta.url`.
 */
function reachable(url: URL): URL {
  if (url.protocol !== "") return url;
  if (!inNode) return new URL(url.href, location.href);
  const name = url.pathname.replace(/^.*\//, "").replace(/\..*\./, ".");
  return new URL(import.meta.url.replace(/[^/]*$/, name));
}

export const workerUrl = () => reachable(new URL("./worker.js", import.meta.url));

export const wasmUrls = {
  relaxed: () => reachable(new URL("./relaxed.wasm", import.meta.url)),
  plain: () => reachable(new URL("./plain.wasm", import.meta.url)),
  decoder: () => reachable(new URL("./decoder.wasm", import.meta.url)),
};

const packUrls = {
  ar: () => reachable(new URL("./language-ar.safetensors", import.meta.url)),
  de: () => reachable(new URL("./language-de.safetensors", import.meta.url)),
  es: () => reachable(new URL("./language-es.safetensors", import.meta.url)),
  fr: () => reachable(new URL("./language-fr.safetensors", import.meta.url)),
  id: () => reachable(new URL("./language-id.safetensors", import.meta.url)),
  it: () => reachable(new URL("./language-it.safetensors", import.meta.url)),
  ja: () => reachable(new URL("./language-ja.safetensors", import.meta.url)),
  ko: () => reachable(new URL("./language-ko.safetensors", import.meta.url)),
  nl: () => reachable(new URL("./language-nl.safetensors", import.meta.url)),
  pt: () => reachable(new URL("./language-pt.safetensors", import.meta.url)),
  ru: () => reachable(new URL("./language-ru.safetensors", import.meta.url)),
  th: () => reachable(new URL("./language-th.safetensors", import.meta.url)),
  tr: () => reachable(new URL("./language-tr.safetensors", import.meta.url)),
  vi: () => reachable(new URL("./language-vi.safetensors", import.meta.url)),
  zh: () => reachable(new URL("./language-zh.safetensors", import.meta.url)),
};

const modelUrls = {
  ...packUrls,
  core: () => reachable(new URL("./core.safetensors", import.meta.url)),
  picture: () => reachable(new URL("./picture.safetensors", import.meta.url)),
  sarcasm: () => reachable(new URL("./sarcasm.safetensors", import.meta.url)),
};

/** A model that ships with the package. Its name, unlike its URL, is the same in every release. */
export interface ShippedModel {
  name: string;
  url: URL;
  size: number;
}

export const shippedModel = (name: ModelName): ShippedModel => ({
  name,
  url: modelUrls[name](),
  size: MODEL_BYTES[name],
});

export const isShippedCore = (id: string) => id === CORE_ID;

/** Whether the package has a pack in this language for a model with these word embeddings. */
export const isShippedPack = (language: string, words: string): language is keyof typeof packUrls =>
  words === WORDS_ID && Object.hasOwn(packUrls, language);
