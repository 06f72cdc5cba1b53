/** A `Date` holds a spreadsheet's wall-clock time in its UTC fields. */
export type Cell = string | number | boolean | Date | null;
export type Row = Cell[];

/** All rows as the file has them, with titles and empty rows, so that an index is a row number less one. */
export interface Sheet {
  name: string;
  rows: Row[];
}

export function cellText(cell: Cell | undefined): string {
  if (!(cell instanceof Date)) return String(cell ?? "");
  return cell
    .toISOString()
    .replace(/(T00:00:00)?\.\d+Z$/, "")
    .replace("T", " ");
}

export const isFilled = (cell: Cell | undefined) => (typeof cell === "string" ? /\S/.test(cell) : cell != null);

/** The number of cells up to the last filled one. */
export const extent = (row: Row) => row.findLastIndex(isFilled) + 1;

export const clip = (text: string, length: number) => (text.length > length ? `${text.slice(0, length)}…` : text);

/** Each value with its count, the commonest first. */
export function tally<Value>(values: Iterable<Value>): [Value, number][] {
  const counts = new Map<Value, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]);
}

/** At most `count` items, spread evenly. */
export function spread<Item>(items: readonly Item[], count: number): Item[] {
  const step = Math.ceil(items.length / count);
  return items.filter((_, index) => index % step === 0);
}
