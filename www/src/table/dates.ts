// From a cell to its calendar month. The date counts as written: time zones are not converted.

import { type Cell, cellText, clip, isFilled } from "./cells.js";

/** `12 * year + month`, with January as 0. */
export type Month = number;

const ORDERS = ["dmy", "mdy", "ymd"] as const;
export type Order = (typeof ORDERS)[number];

/** One month, or one for each order of the parts where the spelling leaves that open. Null is no date. */
type Reading = Month | null | Record<Order, Month | null>;

export interface DateColumn {
  /** For each cell. All null while the order is undecided. */
  months: (Month | null)[];
  /** The order in use. Null if it makes no difference, or is undecided. */
  order: Order | null;
  /** Where the order matters: a cell that shows the difference, and its month in each order that is worth offering. */
  choice: { example: string; readings: { order: Order; month: Month | null }[] } | null;
  /** The filled cells that are no dates. */
  unread: { count: number; index: number; example: string } | null;
  /** Whether Excel seems to have taken the days up to 12 for months, and left the other dates as text. */
  swapped: boolean;
}

const DAY = 86_400_000;
const EXCEL_SERIAL_OF_1970 = 25_569;
const [FIRST_YEAR, LAST_YEAR] = [1990, 2099];
const MONTH_NAME =
  /(?<![a-z])(?:(jan(?:uary)?)|(feb(?:ruary)?)|(mar(?:ch)?)|(apr(?:il)?)|(may)|(june?)|(july?)|(aug(?:ust)?)|(sep(?:t|tember)?)|(oct(?:ober)?)|(nov(?:ember)?)|(dec(?:ember)?))(?![a-z])/;
const CLOCK = /t?\d{1,2}:\d{2}(:\d{2}([.,]\d+)?)?\s*([ap]\.?m\.?)?\s*(z|utc|gmt)?\s*([+-]\d{2}(:?\d{2})?(?![\d/.-]))?/;
const FILLER =
  /(?<![a-z])((mon|tue|wed|thu|fri|sat|sun)[a-z]*|st|nd|rd|th|of|at|sa|ch)(?!\p{L})|ngày|năm|lúc|[上下]午/gu;

function monthOf(year: number, month: number, day = 1): Month | null {
  const date = new Date(Date.UTC(year, month - 1, day));
  const exists = date.getUTCMonth() === month - 1 && date.getUTCDate() === day;
  return exists && year >= FIRST_YEAR && year <= LAST_YEAR ? 12 * year + month - 1 : null;
}

const monthOfDate = (date: Date) => monthOf(date.getUTCFullYear(), date.getUTCMonth() + 1);

/** An Excel serial, `202403`, `20240305`, or Unix time in seconds or milliseconds. Their ranges do not overlap. */
function readNumber(value: number): Month | null {
  if (value < 1e5) return monthOfDate(new Date((value - EXCEL_SERIAL_OF_1970) * DAY));
  if (value < 1e6) return monthOf(Math.floor(value / 100), value % 100);
  if (value < 1e8) return monthOf(Math.floor(value / 1e4), Math.floor(value / 100) % 100, value % 100);
  return monthOfDate(new Date(value < 1e11 ? value * 1000 : value));
}

function fullYear(digits: string): number {
  if (digits.length !== 2) return Number(digits);
  return Number(digits) + (Number(digits) >= FIRST_YEAR % 100 ? 1900 : 2000);
}

/** The numbers around a month that is named: a day and a year, or a full year alone. */
function withMonth(month: number, [first = "", second, ...rest]: string[]): Month | null {
  if (second === undefined) return first.length === 4 ? monthOf(Number(first), month) : null;
  if (rest.length > 0) return null;
  const [year, day] = first.length === 4 ? [first, second] : [second, first];
  return monthOf(fullYear(year), month, Number(day));
}

const numbersIn = (text: string): string[] => text.match(/\d+/g) ?? [];

function readText(source: string): Reading {
  const whole = source.normalize("NFKC").trim().toLowerCase().replace(/^'/, "");
  if (/^\d{5,}([.,]\d+)?$/.test(whole)) return readNumber(Number(whole.replace(",", ".")));
  const text = whole.replace(CLOCK, " ").replace(FILLER, " ");

  const named = MONTH_NAME.exec(text);
  if (named) return withMonth(named.lastIndexOf(named[0]), numbersIn(text));
  const vietnamese = /(?:tháng|thg)\s*(\d{1,2})/.exec(text);
  if (vietnamese) return withMonth(Number(vietnamese[1]), numbersIn(text.replace(vietnamese[0], " ")));
  if (/[^\d\s/.,年月日号-]/.test(text)) return null;

  const [a = "", b = "", c, ...rest] = numbersIn(text);
  if (rest.length > 0) return null;
  if (a.length === 4 || text.includes("年")) return monthOf(fullYear(a), Number(b), Number(c ?? 1));
  if (c === undefined) return b.length === 4 ? monthOf(Number(b), Number(a)) : null;
  return {
    dmy: monthOf(fullYear(c), Number(b), Number(a)),
    mdy: monthOf(fullYear(c), Number(a), Number(b)),
    ymd: monthOf(fullYear(a), Number(b), Number(c)),
  };
}

function read(cell: Cell | undefined): Reading {
  if (cell instanceof Date) return monthOfDate(cell);
  if (typeof cell === "number") return readNumber(cell);
  return typeof cell === "string" && cell.length <= 60 ? readText(cell) : null;
}

const isOpen = (reading: Reading): reading is Record<Order, Month | null> =>
  reading !== null && typeof reading === "object";

/** Whether a cell is a date in any order. */
export function isDate(cell: Cell | undefined): boolean {
  const reading = read(cell);
  return isOpen(reading) ? ORDERS.some((order) => reading[order] !== null) : reading !== null;
}

/** Reads a column in the order `chosen`, or else in the only one that fits. Where several fit, it does not guess. */
export function readDates(cells: readonly (Cell | undefined)[], chosen?: Order): DateColumn {
  const readings = cells.map(read);
  const open = readings.filter(isOpen);
  const covers = (a: Order, b: Order) => open.every((reading) => reading[b] === null || reading[a] !== null);
  const possible = ORDERS.filter((order) => open.some((reading) => reading[order] !== null));
  const fitting = possible.filter((order) => !possible.some((other) => covers(other, order) && !covers(order, other)));
  const differing = (orders: Order[], least: number) =>
    readings.findIndex((each) => isOpen(each) && new Set(orders.flatMap((order) => each[order] ?? [])).size >= least);

  const agree = open.every((reading) => new Set(fitting.map((order) => reading[order])).size <= 1);
  const order = (chosen && possible.includes(chosen) ? chosen : agree ? fitting[0] : undefined) ?? null;
  const shown =
    [differing(fitting, 2), differing(possible, 2), differing(possible, 1)].find((index) => index >= 0) ?? -1;
  const example = readings[shown] ?? null;
  const choice =
    isOpen(example) && possible.length > 1
      ? { example: cellText(cells[shown]), readings: possible.map((order) => ({ order, month: example[order] })) }
      : null;
  if (choice && !order) return { months: cells.map(() => null), order, choice, unread: null, swapped: false };

  const months = readings.map((reading) => (isOpen(reading) ? order && reading[order] : reading));
  const failed = [...months.keys()].filter((index) => months[index] === null && isFilled(cells[index]));
  const [index] = failed;
  const unread =
    index === undefined ? null : { count: failed.length, index, example: clip(cellText(cells[index]), 40) };
  const typed = cells.filter((cell) => cell instanceof Date);
  const swapped = order !== null && typed.length > 0 && typed.every((date) => date.getUTCDate() <= 12);
  return { months, order, choice, unread, swapped };
}
