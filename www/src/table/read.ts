// From a file to its sheets.

import readWorkbook from "read-excel-file/universal";
import { Problem } from "../problem.js";
import { type Cell, isFilled, type Sheet } from "./cells.js";
import { type Dialect, readDelimited, type Separator } from "./delimited.js";
import { readJsonLines } from "./json-lines.js";
import { MAX_FILE_MB } from "./limits.js";

export interface ReadOptions extends Dialect {
  encoding?: string;
}

export interface Contents {
  format: "xlsx" | "json" | "delimited";
  /** Never empty. */
  sheets: Sheet[];
  separator?: Separator;
}

export async function readFile(file: File, options: ReadOptions): Promise<Contents> {
  if (file.size > MAX_FILE_MB * 1e6) throw new Problem("file-too-large", MAX_FILE_MB);
  if (/\.(xls|xlsb|ods|numbers|docx?|pdf|zip|gz|html?|png|jpe?g)$/i.test(file.name))
    throw new Problem("unsupported-file");
  const bytes = await file.arrayBuffer().catch(() => {
    throw new Problem("unreadable-file");
  });
  const contents = /\.xls[xm]$/i.test(file.name) ? await readXlsx(bytes) : readText(file.name, bytes, options);
  const sheets = contents.sheets.filter(({ rows }) => rows.some((row) => row.some(isFilled)));
  if (sheets.length === 0) throw new Problem("empty-file");
  return { ...contents, sheets };
}

async function readXlsx(bytes: ArrayBuffer): Promise<Contents> {
  try {
    const sheets = await readWorkbook(bytes, { trim: false });
    return {
      format: "xlsx",
      sheets: sheets.map(({ sheet, data }) => ({ name: sheet, rows: data.map((row) => row.map(toCell)) })),
    };
  } catch (error) {
    throw error instanceof Problem ? error : new Problem("bad-workbook");
  }
}

/** A number too large for its date format is shown as Excel shows it. */
const toCell = (value: unknown) => (value instanceof Date && Number.isNaN(value.getTime()) ? "#####" : (value as Cell));

function readText(name: string, bytes: ArrayBuffer, options: ReadOptions): Contents {
  const text = decode(bytes, options.encoding);
  if (/\.(jsonl?|ndjson)$/i.test(name) || /^\s*\{\s*"/.test(text)) {
    return { format: "json", sheets: [{ name, rows: readJsonLines(text) }] };
  }
  const { rows, separator } = readDelimited(text, options);
  return { format: "delimited", sheets: [{ name, rows }], separator };
}

function decode(bytes: ArrayBuffer, encoding = "utf-8"): string {
  let text;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new Problem("wrong-encoding");
  }
  // UTF-16 that holds only ASCII is valid UTF-8.
  if (text.includes("\0")) throw new Problem("wrong-encoding");
  return text;
}
