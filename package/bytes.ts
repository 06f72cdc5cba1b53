// A file's contents, in the forms that callers pass for a model or a picture.

export type Bytes = Uint8Array<ArrayBuffer>;

export type Binary = ArrayBuffer | ArrayBufferView;

/** By tag, since `instanceof` fails on what comes from another frame. */
export const kindOf = (value: unknown) => Object.prototype.toString.call(value).slice("[object ".length, -1);

export const isBlob = (value: unknown): value is Blob => ["Blob", "File"].includes(kindOf(value));

export const isBinary = (value: unknown): value is Binary =>
  ArrayBuffer.isView(value) || kindOf(value).endsWith("ArrayBuffer");

/** A runner takes away the bytes that it is given, and the caller's buffer must stay theirs. */
export function copyBytes(source: Binary): Bytes {
  const view = ArrayBuffer.isView(source)
    ? new Uint8Array(source.buffer, source.byteOffset, source.byteLength)
    : new Uint8Array(source);
  return view.slice();
}
