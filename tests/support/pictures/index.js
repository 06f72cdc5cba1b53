// Makes picture files of every kind from one drawn scene. The encoder, sharp, is installed on first use.

import assert from "node:assert/strict";
import { crc32 } from "node:zlib";
import { installPackages } from "../../../scripts/lib/dependencies.js";
import { assertNear } from "../fixtures.js";

installPackages("tests/support/pictures");
const { default: sharp } = await import("sharp");

/** Unlike itself when turned or mirrored, with detail in only some places. */
const SHAPES = `
  <circle cx="130" cy="120" r="85" fill="#fc2" stroke="#a50" stroke-width="8"/>
  <circle cx="100" cy="100" r="12"/><circle cx="160" cy="100" r="12"/>
  <path d="M85 145 Q130 195 175 145" fill="none" stroke="#000" stroke-width="10"/>
  <path d="M400 440 V330 H380 L470 250 560 330 H540 V440 Z" fill="#c33" stroke="#311" stroke-width="6"/>
  <path d="M420 350 h35 v35 h-35 Z M480 350 h40 v90 h-40 Z" fill="#fff" stroke="#000" stroke-width="4"/>
  <ellipse cx="300" cy="380" rx="45" ry="70" fill="#273" opacity="0.5"/>`;
const LANDSCAPE = `<rect width="640" height="480" fill="#9cf"/><rect y="400" width="640" height="80" fill="#6b4"/>`;

const draw = (shapes) =>
  sharp(Buffer.from(`<svg xmlns="http://www.w3.org/2000/svg" width="640" height="480">${shapes}</svg>`));
const cutOut = await draw(SHAPES).png().toBuffer();

/** The scene as a PNG of 640 × 480 pixels. */
export const SCENE = await draw(LANDSCAPE + SHAPES)
  .removeAlpha()
  .png()
  .toBuffer();

const scene = () => sharp(SCENE);
const jpeg = { quality: 95 };
const onWhite = () => sharp(cutOut).flatten({ background: "#fff" }).png();
const grey = () => scene().toColourspace("b-w");

/** sharp opens the file's last chunk, EXIF, with six bytes that the format does not have and that hide it from readers. */
async function taggedWebp() {
  const written = await scene().withMetadata({ orientation: 6 }).webp({ lossless: true }).toBuffer();
  const exif = written.lastIndexOf("Exif\0\0");
  const file = Buffer.concat([written.subarray(0, exif), written.subarray(exif + 6)]);
  for (const length of [4, exif - 4]) file.writeUInt32LE(file.readUInt32LE(length) - 6, length);
  return file;
}

/** Each kind's file and, where it does not show the scene as it is, a plain PNG of what it shows. */
const KINDS = {
  "plain.png": [scene().png()],
  "16-bit.png": [scene().toColourspace("rgb16").png()],
  "baseline.jpg": [scene().jpeg(jpeg)],
  "progressive.jpg": [scene().jpeg({ ...jpeg, progressive: true })],
  "lossy.webp": [scene().webp(jpeg)],
  "palette.gif": [scene().gif({ dither: 0 })],
  "turned.jpg": [scene().rotate(270).withMetadata({ orientation: 6 }).jpeg(jpeg)],
  "mirrored.jpg": [scene().flop().withMetadata({ orientation: 2 }).jpeg(jpeg)],
  "turned.png": [scene().rotate(90).withMetadata({ orientation: 8 }).png()],
  // Browsers do not turn a WebP, so neither do the other decoders.
  "tagged.webp": [{ toBuffer: taggedWebp }],
  "transparent.png": [sharp(cutOut).png(), onWhite()],
  "transparent.webp": [sharp(cutOut).webp({ lossless: true }), onWhite()],
  "grey.jpg": [grey().jpeg(jpeg), grey().png()],
  // Its inks were chosen by a press's profile, which no decoder here applies, so only the decoders can be compared.
  "cmyk.jpg": [scene().toColourspace("cmyk").jpeg(jpeg), null],
};

/** `{ name, bytes, shows }` for each kind. */
export const PICTURES = await Promise.all(
  Object.entries(KINDS).map(async ([name, [file, shows]]) => ({
    name,
    bytes: await file.toBuffer(),
    shows: shows === undefined ? SCENE : await shows?.toBuffer(),
  })),
);

export const MIRRORED_SCENE = await scene().flop().png().toBuffer();

export const PHOTO_SIZE = [8165, 6125];

/** The scene as a JPEG of 50 megapixels. */
export const largePhoto = () =>
  scene()
    .resize(...PHOTO_SIZE, { fit: "fill", kernel: "linear" })
    .jpeg()
    .toBuffer();

/** A small PNG whose header claims this size, so that only a refusal before decoding can name the limit. */
function claiming(width, height) {
  const file = Buffer.from(SCENE);
  file.writeUInt32BE(width, 16);
  file.writeUInt32BE(height, 20);
  file.writeUInt32BE(crc32(file.subarray(12, 29)), 29);
  return file;
}

const file = (name) => PICTURES.find((picture) => picture.name === name).bytes;

export const BAD_PICTURES = [
  { name: "no bytes", bytes: Buffer.alloc(0), code: "invalid-image" },
  { name: "a text", bytes: Buffer.from("Dear diary, this is no picture."), code: "invalid-image" },
  { name: "a JPEG cut in its header", bytes: file("baseline.jpg").subarray(0, 100), code: "invalid-image" },
  { name: "half a PNG", bytes: SCENE.subarray(0, SCENE.length >> 1), code: "invalid-image" },
  { name: "half a WebP", bytes: file("lossy.webp").subarray(0, file("lossy.webp").length >> 1), code: "invalid-image" },
  { name: "a PNG without width", bytes: claiming(0, 480), code: "invalid-image" },
  { name: "121 megapixels", bytes: claiming(11_000, 11_000), code: "image-too-large" },
];

/**
 * The text of the posts that carry these pictures. It leans one way, since on a close verdict rounding alone moves the
 * probabilities by about 0.05.
 */
export const CAPTION = "Holiday at the lake!";

/** The share of one result's regions that another has too, once its boxes are scaled by `[across, down]`. */
export function overlap({ regions }, expected, [across, down] = [1, 1]) {
  const same = (a) => (b) => Math.abs(a.x / across - b.x) < 2 && Math.abs(a.y / down - b.y) < 2;
  return regions.filter((region) => expected.regions.some(same(region))).length / regions.length;
}

/** Asserts that two results come from the same picture: close probabilities, and mostly the same regions. */
export function assertSamePicture(actual, expected, name, scale) {
  assert.ok(actual.regions, `${name}: ${JSON.stringify(actual)}`);
  assertNear(actual.probabilities, expected.probabilities, name);
  const shared = overlap(actual, expected, scale);
  assert.ok(shared > 0.6, `${name}: ${shared} of the regions are the same`);
}
