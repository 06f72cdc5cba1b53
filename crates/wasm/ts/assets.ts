// The files that ship beside this code. Bundlers copy a file only where they see `new URL` with a literal.
// The build puts a hash of its contents into each name, so that no cache can mix two releases.

/** Set by the build. A compressed response does not tell its full size. */
declare const CORE_MODEL_BYTES: number;

export const workerUrl = () => new URL("./worker.js", import.meta.url);

export const wasmUrls = {
  relaxed: () => new URL("./relaxed.wasm", import.meta.url),
  plain: () => new URL("./plain.wasm", import.meta.url),
};

/** A model that ships with the package. Its name, unlike its URL, is the same in every release. */
export interface ShippedModel {
  name: string;
  url: URL;
  size: number;
}

export const coreModel = (): ShippedModel => ({
  name: "core",
  url: new URL("./core.safetensors", import.meta.url),
  size: CORE_MODEL_BYTES,
});
