// Generated from Rust's types. Do not edit: see crates/data-wasm/src/typescript.rs.

export type Separator = "comma" | "semicolon" | "tab" | "bar" | "none";

/**
 * What is left out is worked out from the file.
 */
export type ReadOptions = { encoding?: string, separator?: Separator, 
/**
 * Whether quotation marks are ordinary characters.
 */
plainQuotes?: boolean, sheets?: Array<string>, 
/**
 * The number of the row with the columns' names; 0 for none.
 */
header?: number, };

export type Code = "wrong-encoding" | "bad-quotes" | "bad-cells" | "bad-json" | "bad-workbook" | "locked-workbook" | "unsupported-file" | "file-too-large" | "too-many-rows" | "too-many-columns" | "cell-too-long" | "bad-report" | "newer-report" | "bad-taught";

export type Failure = { 
/**
 * Null where only the message, which is in English, tells.
 */
code: Code | null, 
/**
 * The row or the limit that is at issue.
 */
value: number, message: string, };

export type FileFormat = "xlsx" | "json" | "delimited";

export type SheetInfo = { name: string, read: boolean, 
/**
 * Whether it has the table's columns.
 */
alike: boolean, };

/**
 * A row that could be the header.
 */
export type TopRow = { number: number, text: string, };

export type Columns = { text: number, 
/**
 * Those that are read before the text.
 */
titles: Array<number>, date: number | null, group: number | null, };

/**
 * Rows that are in the table, though they may have been misread.
 */
export type Fault = { first: Failure, count: number, };

export type TableInfo = { format: FileFormat, separator: Separator | null, sheets: Array<SheetInfo>, 
/**
 * The number of the row with the columns' names; 0 for none.
 */
header: number, top: Array<TopRow>, 
/**
 * One for each column; empty where the file names none.
 */
names: Array<string>, rows: number, preview: Array<Array<string>>, proposal: Columns, 
/**
 * The columns that hold free text.
 */
freeTexts: Array<number>, faults: Array<Fault>, };

export type Post = { text: string, title?: string, };

export type Order = "dmy" | "mdy" | "ymd";

/**
 * A cell that shows what difference the order makes, and its day in each order that is worth offering.
 */
export type OrderChoice = { example: string, readings: Array<[Order, string | null]>, };

/**
 * The filled cells that are no dates, and the first of them.
 */
export type Unread = { count: number, row: number, example: string, };

export type DateColumn = { 
/**
 * For each row, such as `2025-03-14`. All null while the order is undecided.
 */
days: Array<string | null>, 
/**
 * The order in use. Null if it makes no difference, or is undecided.
 */
order: Order | null, choice: OrderChoice | null, unread: Unread | null, 
/**
 * Whether Excel seems to have taken the days up to 12 for months, and left the other dates as text.
 */
swapped: boolean, };

export type GroupColumn = { 
/**
 * Each group's name and its number of rows, the largest first.
 */
sizes: Array<[string, number]>, 
/**
 * For each row, its group's place in `sizes`.
 */
ofRow: Array<number>, };

export type AddedCell = string | number | { share: number, };

/**
 * Results to export beside the user's columns.
 */
export type Added = { names: Array<string>, 
/**
 * The distinct rows of results. One may end early.
 */
rows: Array<Array<AddedCell>>, 
/**
 * For each of the table's rows, its place in `rows`.
 */
ofRow: Array<number>, };

/**
 * A small table for a sheet of its own.
 */
export type Sheet = { name: string, rows: Array<Array<AddedCell>>, };
