// From a sheet's rows to a table with a header.

import { Problem } from "../problem.js";
import { type Cell, cellText, extent, isFilled, type Row, tally } from "./cells.js";
import { namesText } from "./column-names.js";
import { isDate } from "./dates.js";
import { MAX_COLUMNS, MAX_ROWS } from "./limits.js";

/** How far down a header is looked for. */
export const TOP_ROWS = 30;

export interface Table {
  /** One for each column; empty where the file names none. */
  names: string[];
  /** Without the empty ones. */
  rows: Row[];
  /** For each row, its number in a spreadsheet. */
  numbers: number[];
}

const filled = (row: Row) => row.filter(isFilled).length;
const commonest = (values: number[]) => tally(values)[0]?.[0] ?? 0;

export const isNumeric = (cell: Cell | undefined) => /^\s*[+-]?\d+([.,]\d+)?\s*$/.test(cellText(cell));
const holdsData = (row: Row) => row.some((cell) => isNumeric(cell) || isDate(cell));

/** The number of the row with the columns' names, below any title; 0 if the data has none. */
export function findHeader(rows: Row[]): number {
  const sample = rows.slice(0, 500).filter((row) => row.some(isFilled));
  // Reversed, so that in a short table the data outvotes the title.
  const usual = commonest(sample.map(filled).reverse());
  const width = commonest(sample.map(extent).reverse());
  const top = rows.slice(0, TOP_ROWS);
  const isWide = (row: Row) => filled(row) > usual / 2;
  const isNames = (row: Row) => isWide(row) && !holdsData(row);

  const first = top.findIndex((row) => isWide(row) && extent(row) >= width);
  const firstData = top.findIndex((row) => isWide(row) && extent(row) >= width && holdsData(row));
  const above = top.slice(0, firstData < 0 ? first + 3 : Math.max(firstData, first + 1));
  const [named] = above.filter((row) => isWide(row) && row.some(namesText)).sort((a, b) => filled(b) - filled(a));
  if (named) return top.indexOf(named) + 1;
  // In a single column, an unknown name cannot be told from a short review.
  if (sample.every((row) => filled(row) === 1)) return 0;
  return top.slice(0, first + 1).findLastIndex(isNames) + 1;
}

export function toTable(all: Row[], header: number): Table {
  const head = Array.from(all[header - 1] ?? [], (cell) => cellText(cell).trim());
  // Files that were joined together repeat their header.
  const repeatsHead = (row: Row) => head.length > 1 && head.every((name, at) => name === cellText(row[at]).trim());
  const rows: Row[] = [];
  const numbers: number[] = [];
  let width = extent(head);
  for (const [index, row] of all.entries()) {
    if (index < header || extent(row) === 0 || repeatsHead(row)) continue;
    rows.push(row);
    numbers.push(index + 1);
    width = Math.max(width, extent(row));
  }
  if (rows.length > MAX_ROWS) throw new Problem("too-many-rows", MAX_ROWS);
  if (width > MAX_COLUMNS) throw new Problem("too-many-columns", MAX_COLUMNS);
  return { names: Array.from({ length: width }, (_, column) => head[column] ?? ""), rows, numbers };
}

/** The rows that run past the last named column, as they do where a separator inside a text is not quoted. */
export function findOverlong({ names, rows, numbers }: Table): { count: number; row: number } | null {
  const named = extent(names);
  const overlong = numbers.filter((_, index) => extent(rows[index] ?? []) > named);
  return named > 0 && overlong[0] ? { count: overlong.length, row: overlong[0] } : null;
}
