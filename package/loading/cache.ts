// Keeps shipped models in the Cache API. That may be missing, forbidden or full, which only ever costs a download.

import type { Bytes } from "../bytes.js";
import type { ShippedModel } from "./assets.js";

const CACHE = "undertone";
const SOURCE = "undertone-source";

/** One entry for each model and folder, so that a new release takes the place of the old. */
function slot({ name, url }: ShippedModel): URL {
  return new URL(`./?undertone=${name}`, url);
}

export async function readCached(model: ShippedModel): Promise<Bytes | undefined> {
  try {
    const entry = await (await caches.open(CACHE)).match(slot(model));
    return entry?.headers.get(SOURCE) === model.url.href ? new Uint8Array(await entry.arrayBuffer()) : undefined;
  } catch {
    return undefined;
  }
}

export async function writeCached(model: ShippedModel, bytes: Bytes): Promise<void> {
  try {
    await (await caches.open(CACHE)).put(slot(model), new Response(bytes, { headers: { [SOURCE]: model.url.href } }));
  } catch {
    // The next load downloads it again.
  }
}
