// Files for the page to open, in the form that Playwright takes.

import { readFileSync } from "node:fs";
import { crc32 } from "node:zlib";
import writeWorkbook from "write-excel-file/node";
import { inRoot } from "../../../scripts/lib/shell.js";
import { TINY_MODEL } from "../../support/fixtures.js";

export const file = (name, contents, mimeType = "application/octet-stream") => ({
  name,
  mimeType,
  buffer: Buffer.from(contents),
});

/** One of the files in `tests/cases/files`. */
export const caseFile = (name) => file(name, readFileSync(inRoot("tests/cases/files", name)));

/** From `{ [name]: rows }`. */
export function workbook(sheets) {
  const list = Object.entries(sheets).map(([sheet, data]) => ({ sheet, data, dateFormat: "yyyy-mm-dd" }));
  return writeWorkbook(list).toBuffer();
}

/** It knows only the words of `tinyReviews`, and reads neither pictures nor sarcasm. */
export const tinyModel = () => file("tiny.safetensors", readFileSync(inRoot(`.${TINY_MODEL}`)));

/** The tiny model without aspects, and with labels that are no polarities. */
export function routingModel() {
  const { buffer } = tinyModel();
  const body = 8 + Number(buffer.readBigUInt64LE(0));
  const [start, end] = JSON.parse(buffer.subarray(8, body)).spec.data_offsets.map((offset) => body + offset);
  const spec = JSON.parse(buffer.subarray(start, end));
  // The weights have a row for each label word of each question, so the one question that stays takes them all.
  const [first, ...rest] = Object.values(spec.questions).flatMap(({ classes }) =>
    classes.flatMap(({ words }) => words),
  );
  const classes = [
    { label: "billing", words: [first], polarity: null },
    { label: "shipping", words: rest, polarity: null },
  ];
  const questions = { sentiment: { ...spec.questions.sentiment, classes } };
  buffer.fill(" ", start, end).write(JSON.stringify({ ...spec, questions, spans: false }), start);

  const digits = buffer.indexOf("crc32 ") + "crc32 ".length;
  const checksum = crc32(Buffer.concat([buffer.subarray(0, digits), buffer.subarray(digits + 8)]));
  buffer.write(checksum.toString(16).padStart(8, "0"), digits);
  return file("routing.safetensors", buffer);
}
