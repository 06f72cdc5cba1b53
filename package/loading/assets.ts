// The files that ship beside this code. Bundlers copy a file only where they see `new URL` with a literal.
// The build puts a hash of its contents into each name, so that no cache can mix two releases.

import { inNode } from "../node.js";

/** Set by the build. A compressed response does not tell its full size. */
declare const MODEL_BYTES: Record<ModelName, number>;
/** Set by the build: the id of the core that the add-ons were trained on. */
declare const CORE_ID: string;

export type AddOnName = "picture" | "sarcasm";
type ModelName = "core" | AddOnName;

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

const modelUrls = {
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
