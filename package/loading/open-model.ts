// Gets a model's bytes from wherever they are, and hands them to the engine to be checked.

import { type Binary, type Bytes, copyBytes, isBinary, isBlob } from "../bytes.js";
import { isAboutModel, UndertoneError } from "../errors.js";
import { inNode } from "../node.js";
import type { LoadOptions, ModelSource } from "../types.js";
import { type ShippedModel, shippedModel } from "./assets.js";
import { readCached, writeCached } from "./cache.js";
import { attempt, checkSize, type Location, onDisk, readBody, readFile, request } from "./download.js";

interface Opened {
  bytes: Bytes;
}
type Open<T extends Opened> = (bytes: Promise<Bytes>) => Promise<T>;
type Options = Pick<LoadOptions, "onProgress" | "signal">;

export function openShipped<T extends Opened>(shipped: ShippedModel, open: Open<T>, options: Options) {
  return openLocation(shipped.url, open, options, shipped);
}

export async function openModel<T extends Opened>(source: ModelSource | undefined, open: Open<T>, options: Options) {
  if (source === undefined) return openShipped(shippedModel("core"), open, options);
  if (typeof source === "string" || source instanceof URL) return openLocation(locate(source, "model"), open, options);
  const name = (source as Partial<File> | null)?.name ?? "the model";
  return openNamed(name, readContents(source, name, "model"), open, options);
}

/** The contents of a small file, from any place that a model can come from. */
export async function readSource(source: ModelSource, option: string, signal?: AbortSignal): Promise<Bytes> {
  if (typeof source !== "string" && !(source instanceof URL)) return readContents(source, option, option);
  const url = locate(source, option);
  return onDisk(url) ? readFile(url) : readBody(url, await request(url, { cache: "no-cache", signal }));
}

function locate(source: string | URL, option: string): Location {
  // A scheme has at least two letters; a Windows drive has one.
  if (inNode && typeof source === "string" && !/^[a-z][a-z\d+.-]+:/i.test(source)) return source;
  try {
    return new URL(source, inNode ? undefined : typeof document === "undefined" ? location.href : document.baseURI);
  } catch (cause) {
    throw new UndertoneError("invalid-option", `${option} is not a valid URL: ${String(source)}`, { cause });
  }
}

async function readContents(source: Blob | Binary, name: string, option: string): Promise<Bytes> {
  if (isBlob(source)) {
    checkSize(source.size, name);
    return new Uint8Array(await attempt(name, source.arrayBuffer()));
  }
  if (!isBinary(source))
    throw new UndertoneError("invalid-option", `${option} must be a URL, a path, a Blob or bytes.`);
  checkSize(source.byteLength, name);
  return copyBytes(source);
}

async function openLocation<T extends Opened>(url: Location, open: Open<T>, options: Options, shipped?: ShippedModel) {
  const file = String(url);
  if (onDisk(url)) return openNamed(file, readFile(url), open, options);

  let fetched = false;
  const download = async (cache: RequestCache) => {
    fetched = true;
    return readBody(url, await request(url, { cache, signal: options.signal }), {
      size: shipped?.size,
      onProgress: (loaded, total) => options.onProgress?.({ file, loaded, total }),
    });
  };
  // A shipped model's URL changes with its contents. Any other may change in place, so its server is always asked.
  const read = async () => (shipped && (await readCached(shipped))) ?? download("no-cache");

  const opened = await openNamed(file, read(), open, options).catch((error: unknown) => {
    const badCopy = error instanceof UndertoneError && ["damaged-model", "not-a-model"].includes(error.code);
    if (!badCopy) throw error;
    return openNamed(file, download("reload"), open, options);
  });
  // eslint-disable-next-line @typescript-eslint/no-unnecessary-condition -- `download` sets it
  if (shipped && fetched) await writeCached(shipped, opened.bytes);
  return opened;
}

/** Reports the end of the read, and names the file where the engine refuses it. */
async function openNamed<T extends Opened>(file: string, read: Promise<Bytes>, open: Open<T>, { onProgress }: Options) {
  const reported = read.then((bytes) => {
    onProgress?.({ file, loaded: bytes.length, total: bytes.length });
    return bytes;
  });
  try {
    return await open(reported);
  } catch (error) {
    if (!isAboutModel(error)) throw error;
    throw new UndertoneError(error.code, `Could not open ${file}: ${error.message}`);
  }
}
