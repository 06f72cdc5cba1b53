// Reads files over the network and, in Node, from disk.

import type { Bytes } from "../bytes.js";
import { messageOf, UndertoneError } from "../errors.js";
import { builtin, inNode } from "../node.js";

/** A URL, or a path in Node. */
export type Location = URL | string;

export interface ReadOptions {
  /** The size to expect, where it is known better than a server can tell. */
  size?: number;
  onProgress?: (loaded: number, total: number) => void;
}

/** The engine's limit, checked here so that a larger file is not fetched first. */
const MAX_BYTES = 512 * 2 ** 20;

/** A connection that sends nothing for this long has stalled. Browsers would wait for minutes, or for ever. */
const PATIENCE_SECONDS = 30;

export function checkSize(size: number, name: Location) {
  if (size <= MAX_BYTES) return;
  const message = `${String(name)} has at least ${size} bytes; a model may have ${MAX_BYTES}.`;
  throw new UndertoneError("model-too-large", message);
}

export function onDisk(location: Location): boolean {
  return typeof location === "string" || (inNode && location.protocol === "file:");
}

export async function readFile(path: Location): Promise<Bytes> {
  const fs = await builtin("fs/promises");
  checkSize((await attempt(path, fs.stat(path))).size, path);
  const file = await attempt(path, fs.readFile(path));
  // A small `Buffer` lies in a pool that cannot be handed to a worker.
  return file.length === file.buffer.byteLength ? new Uint8Array(file.buffer) : new Uint8Array(file);
}

export async function request(url: Location, init: RequestInit): Promise<Response> {
  const response = await unlessStalled(url, fetch(url, init));
  if (response.ok) return response;
  void response.body?.cancel();
  throw failed(url, `the server answered with status ${response.status}.`);
}

export async function readBody(url: Location, response: Response, options: ReadOptions = {}): Promise<Bytes> {
  const { headers, body } = response;
  let total = options.size ?? (headers.has("content-encoding") ? 0 : Number(headers.get("content-length")) || 0);
  checkSize(total, url);
  let bytes = new Uint8Array(total);
  let loaded = 0;
  for (const reader = body?.getReader(); reader;) {
    const { done, value } = await unlessStalled(url, reader.read(), () => void reader.cancel());
    if (done) break;
    const end = loaded + value.length;
    if (end > bytes.length) {
      checkSize(end, url);
      const larger = new Uint8Array(Math.min(2 * end, MAX_BYTES));
      larger.set(bytes);
      bytes = larger;
      total = 0;
    }
    bytes.set(value, loaded);
    loaded = end;
    if (loaded !== total) options.onProgress?.(loaded, total);
  }
  if (loaded < bytes.length) bytes = bytes.slice(0, loaded);
  if (isHtml(bytes)) {
    throw failed(
      url,
      "the server answered with an HTML page. Is the file missing there, with index.html in its place?",
    );
  }
  return bytes;
}

/** Waits for the next news of a download, and calls `giveUp` if none comes. */
export function unlessStalled<T>(url: Location, news: Promise<T>, giveUp?: () => void): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      reject(failed(url, `nothing came for ${PATIENCE_SECONDS} seconds.`));
      giveUp?.();
    }, 1000 * PATIENCE_SECONDS);
    void attempt(url, news)
      .then(resolve, reject)
      .finally(() => {
        clearTimeout(timer);
      });
  });
}

/** Names the file in the error of a failed read. */
export async function attempt<T>(name: Location, read: Promise<T>): Promise<T> {
  try {
    return await read;
  } catch (cause) {
    throw failed(name, messageOf(cause), cause);
  }
}

export function failed(name: Location, reason: string, cause?: unknown): UndertoneError {
  return new UndertoneError("download-failed", `Could not load ${String(name)}: ${reason}`, { cause });
}

/** By content, since servers give unknown extensions all kinds of types. */
function isHtml(bytes: Bytes): boolean {
  return /^\s*<(!doctype|!--|html|head|body|meta|title|script)/i.test(new TextDecoder().decode(bytes.subarray(0, 256)));
}
