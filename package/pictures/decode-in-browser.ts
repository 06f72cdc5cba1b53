// Decodes with the browser's own decoder, on the runner's thread.

import type { Bindings, Square } from "bindings:relaxed";
import type { Bytes } from "../bytes.js";
import { messageOf, UndertoneError } from "../errors.js";
import { decodeBitmap } from "./held-image.js";

/** Enough for the metadata that cameras put before a JPEG's size. */
const HEADER_BYTES = 2 * 2 ** 20;

/** The longest side that the engine is given. Its memory, which never shrinks, must hold that picture. */
const MAX_SIDE = 1300;

export async function decodeInBrowser(image: Bytes | Blob | ImageBitmap, engine: Bindings): Promise<Square> {
  const bitmap = image instanceof ImageBitmap ? image : await decodeFile(new Blob([image]), engine);
  try {
    const size: Square["size"] = [bitmap.width, bitmap.height];
    engine.checkSize(...size);
    const { data, width, height } = await orInvalid("The picture could not be drawn", () => pixelsOf(bitmap));
    return { size, rgba: engine.square(new Uint8Array(data.buffer), width, height) };
  } finally {
    bitmap.close();
  }
}

async function decodeFile(file: Blob, engine: Bindings): Promise<ImageBitmap> {
  const header = await orInvalid("The picture could not be read", () => file.slice(0, HEADER_BYTES).arrayBuffer());
  engine.checkHeader(new Uint8Array(header));
  return orInvalid("The file is damaged, or no picture that this browser can decode", () => decodeBitmap(file));
}

/**
 * Halves each side until it fits. At exactly that scale every browser takes the mean of two pixels, while their
 * filters for other scales differ, and some skip pixels.
 */
function pixelsOf(source: ImageBitmap | OffscreenCanvas): ImageData {
  const fit = (side: number) => (side > MAX_SIDE ? side / 2 : side);
  const [width, height] = [fit(source.width), fit(source.height)];
  const canvas = new OffscreenCanvas(Math.floor(width), Math.floor(height));
  try {
    const context = canvas.getContext("2d", { willReadFrequently: true });
    if (!context) throw new Error("there is no memory for a canvas");
    context.drawImage(source, 0, 0, width, height);
    if (Math.max(canvas.width, canvas.height) > MAX_SIDE) return pixelsOf(canvas);
    return context.getImageData(0, 0, canvas.width, canvas.height);
  } finally {
    // Frees its pixels now, not when garbage is collected.
    canvas.width = canvas.height = 0;
  }
}

async function orInvalid<T>(problem: string, step: () => T | Promise<T>): Promise<T> {
  try {
    return await step();
  } catch (cause) {
    throw new UndertoneError("invalid-image", `${problem}: ${messageOf(cause)}`);
  }
}
