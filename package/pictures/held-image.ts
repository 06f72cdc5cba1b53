// A caller's picture, from the call until it is sent to a runner. Nothing is copied or decoded before its turn.

import { type Bytes, copyBytes, isBinary, isBlob, kindOf } from "../bytes.js";
import { messageOf, refuse } from "../errors.js";
import { inNode } from "../node.js";
import type { Failure } from "../types.js";

/** What crosses to a runner, which then owns it. */
export type PackedImage = Bytes | Blob | ImageBitmap | Failure;

export interface HeldImage {
  /** Its bytes if it is encoded, and else its pixels. */
  size: number;
  /** Never rejects, and may be called again for another runner. */
  pack(): Promise<PackedImage>;
  release?(): void;
}

/** Drawn over, or closed, as soon as the call returns. A snapshot shares their pixels until then. */
const FLEETING = ["HTMLCanvasElement", "OffscreenCanvas", "HTMLVideoElement", "VideoFrame"];
const LASTING = ["HTMLImageElement", "SVGImageElement", "ImageBitmap", "ImageData"];

export function holdImage(image: unknown): HeldImage | Failure {
  if (isBinary(image)) return hold(image.byteLength, () => copyBytes(image));
  // Node cannot send a blob that stands for a file to a worker.
  if (isBlob(image)) return hold(image.size, async () => (inNode ? new Uint8Array(await image.arrayBuffer()) : image));
  const kind = kindOf(image);
  if (!inNode && LASTING.includes(kind)) return hold(pixelsOf(image), () => bitmapOf(image as ImageBitmapSource));
  if (!inNode && FLEETING.includes(kind)) return holdSnapshot(image as CanvasImageSource);
  const wanted = `a file's contents (bytes or a Blob)${inNode ? "" : ", or something that a canvas can draw"}`;
  return refuse("invalid-input", `\`image\` is ${wanted}; this is of type ${kind}.`);
}

export function transferablesOf(image?: PackedImage): Transferable[] {
  if (image instanceof Uint8Array) return [image.buffer];
  return kindOf(image) === "ImageBitmap" ? [image as ImageBitmap] : [];
}

function hold(size: number, read: () => PackedImage | Promise<PackedImage>): HeldImage {
  return {
    size,
    async pack() {
      try {
        return await read();
      } catch (cause) {
        return refuse("invalid-image", `The picture could not be read: ${messageOf(cause)}`);
      }
    },
  };
}

function holdSnapshot(source: CanvasImageSource): HeldImage {
  const snapshot = bitmapOf(source);
  const taken = snapshot.catch(() => undefined);
  return {
    ...hold(pixelsOf(source), async () => bitmapOf(await snapshot)),
    release: () => void taken.then((bitmap) => bitmap?.close()),
  };
}

function pixelsOf(source: unknown): number {
  const sides = source as Record<string, unknown>;
  const side = (name: string) =>
    Number(sides[`natural${name}`] ?? sides[`video${name}`] ?? sides[`display${name}`] ?? sides[name.toLowerCase()]);
  return side("Width") * side("Height") || 0;
}

/** Upright, which is the default, and with the file's own colour values, which are what the command reads. */
export const decodeBitmap = (source: ImageBitmapSource) => createImageBitmap(source, { colorSpaceConversion: "none" });

async function bitmapOf(source: ImageBitmapSource): Promise<ImageBitmap> {
  const bitmap = await decodeBitmap(source);
  try {
    // A tainted bitmap cannot be transferred, which would otherwise fail its whole chunk.
    return structuredClone(bitmap, { transfer: [bitmap] });
  } catch (cause) {
    bitmap.close();
    throw new Error("it is tainted by another origin. Load it with CORS, or pass its bytes.", { cause });
  }
}
