// JSON Lines, and a JSON array of the same records.

import { Problem } from "../problem.js";
import type { Cell, Row } from "./cells.js";
import { MAX_COLUMNS, MAX_ROWS } from "./limits.js";

/** The first row holds every key that any record has. */
export function readJsonLines(text: string): Row[] {
  const values = /^\s*\[/.test(text) ? (parse(text, 1) as unknown[]) : parseLines(text);
  const columns = new Map<string, number>();
  const rows = values.map((value) => {
    const row: Row = [];
    const record = typeof value === "object" && value !== null ? value : { text: value };
    for (const [key, field] of Object.entries(record)) {
      const column = columns.get(key) ?? columns.size;
      if (column === MAX_COLUMNS) throw new Problem("too-many-columns", MAX_COLUMNS);
      columns.set(key, column);
      row[column] = typeof field === "object" && field !== null ? JSON.stringify(field) : (field as Cell);
    }
    return row;
  });
  return [[...columns.keys()], ...rows];
}

function parseLines(text: string): unknown[] {
  const lines = text.split(/\r\n?|\n/);
  if (lines.length > 2 * MAX_ROWS) throw new Problem("too-many-rows", MAX_ROWS);
  return lines.flatMap((line, index) => (isBlank(line) ? [] : [parse(line.trim(), index + 1)]));
}

const isBlank = (line: string) => line.trim() === "";

function parse(json: string, line: number): unknown {
  try {
    return JSON.parse(json, /\d{16}/.test(json) ? keepLongIntegers : undefined);
  } catch {
    throw new Problem("bad-json", line);
  }
}

/** An order number of 16 digits or more would be rounded. */
function keepLongIntegers(_key: string, value: unknown, context?: { source?: string }) {
  return Number.isInteger(value) && !Number.isSafeInteger(value) ? (context?.source ?? value) : value;
}
