// Guesses which sheet and which columns hold what. The user sees the guess, and can change it.

import { cellText, isFilled, type Row, type Sheet, spread } from "./cells.js";
import { hintsAt, namesText } from "./column-names.js";
import { isDate } from "./dates.js";
import { isNumeric, type Table } from "./table.js";

export interface Columns {
  text: number;
  date: number | null;
  group: number | null;
}

const SAMPLE = 300;

/** A text's length in letters, where a Chinese character counts as three. Addresses and codes count as nothing. */
function wordiness(text: string): number {
  if (/^\s*(https?:|[[{]["{[]|[\w.@-]*[\d@][\w.@-]*\s*$)/.test(text)) return 0;
  const start = text.slice(0, 500);
  return (start.match(/\p{L}/gu)?.length ?? 0) + 2 * (start.match(/\p{sc=Han}/gu)?.length ?? 0);
}

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

/** The index of the highest score above zero. */
function best(scores: number[]): number | null {
  const highest = Math.max(...scores);
  return highest > 0 ? scores.indexOf(highest) : null;
}

/** The sheet with the most text. */
export function proposeSheet(sheets: Sheet[]): number {
  const textIn = (row: Row) => sum(row.map((cell) => wordiness(cellText(cell))));
  const scores = sheets.map(({ rows }) => sum(spread(rows, SAMPLE).map(textIn)) * Math.ceil(rows.length / SAMPLE));
  return best(scores) ?? 0;
}

export function proposeColumns({ names, rows }: Table): Columns {
  const sample = spread(rows, SAMPLE);
  const columns = names.map((name, column) => {
    const cells = sample.map((row) => row[column]).filter(isFilled);
    const texts = cells.map(cellText);
    return { name, cells, texts, distinct: new Set(texts).size };
  });

  const dateScores = columns.map(({ name, cells }) => {
    const hinted = hintsAt("date", name);
    // A price of 45000 looks like an Excel serial, so a bare number needs the column's name to back it.
    const dates = cells.filter((cell) => isDate(cell) && (hinted || !isNumeric(cell))).length;
    return dates > cells.length / 2 ? dates / sample.length + Number(hinted) : 0;
  });
  const textScores = columns.map(({ name, texts, distinct }, column) => {
    if (dateScores[column] || texts.length === 0) return 0;
    const weight = namesText(name) ? 8 : hintsAt("text", name) ? 2 : 1;
    return weight * sum(texts.map(wordiness)) * Math.sqrt(distinct / texts.length);
  });
  const text = best(textScores) ?? 0;
  const groupScores = columns.map(({ name, cells, distinct }, column) => {
    if (column === text || dateScores[column] || distinct < 2) return 0;
    const repeats = 1 - distinct / cells.length;
    if (hintsAt("group", name)) return 1 + repeats;
    return repeats >= 0.5 && distinct <= 50 && !cells.every(isNumeric) ? repeats : 0;
  });
  const date = best(dateScores);
  return { text, date: date === text ? null : date, group: best(groupScores) };
}
