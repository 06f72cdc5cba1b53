// A file as the Rust reader holds it. All that is known about formats, headers, columns and dates is in `crates/data`.

import type { Table } from "reader:bindings";
import { Problem } from "../problem.js";
import { MAX_FILE_MB } from "./limits.js";
import type {
  Added,
  Columns,
  DateColumn,
  Failure,
  GroupColumn,
  Order,
  Post,
  ReadOptions,
  TableInfo,
} from "./reader-types.js";

/** Gives the reader once its wasm runs. */
export type LoadReader = () => Promise<typeof Table>;

const MIME_TYPES = { csv: "text/csv", xlsx: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet" };

/** Throws the reader's failures as the page's. */
function attempt<Result>(call: () => Result): Result {
  try {
    return call();
  } catch (thrown) {
    // Anything else is a trap, as when memory runs out.
    if (typeof thrown !== "string") throw new Problem("reader-stopped");
    const { code, value, message } = JSON.parse(thrown) as Failure;
    throw code ? new Problem(code, value) : new Error(message);
  }
}

const parsed = (call: () => string): unknown => JSON.parse(attempt(call));

export class OpenFile {
  readonly info: TableInfo;
  readonly #table: Table;

  static async read(loadReader: LoadReader, file: File, options: ReadOptions): Promise<OpenFile> {
    if (file.size > MAX_FILE_MB * 1e6) throw new Problem("file-too-large", MAX_FILE_MB);
    const [Reader, bytes] = await Promise.all([
      loadReader().catch(() => Promise.reject(new Problem("page-incomplete"))),
      file.arrayBuffer().catch(() => Promise.reject(new Problem("unreadable-file"))),
    ]);
    const opened = new OpenFile(attempt(() => new Reader(new Uint8Array(bytes), file.name, JSON.stringify(options))));
    // With a header and no rows, another sheet or header row may still help.
    if (opened.info.rows === 0 && opened.info.top.length === 0) throw new Problem("empty-file");
    return opened;
  }

  private constructor(table: Table) {
    this.#table = table;
    this.info = parsed(() => table.info()) as TableInfo;
  }

  /** The number that a row has in a spreadsheet. */
  line(row: number): number {
    return this.#table.line(row);
  }

  cell(row: number, column: number): string {
    return this.#table.cell(row, column);
  }

  posts({ text, titles }: Pick<Columns, "text" | "titles">): Post[] {
    return parsed(() => this.#table.posts(text, Uint32Array.from(titles))) as Post[];
  }

  dates(column: number, order?: Order): DateColumn {
    return parsed(() => this.#table.dates(column, JSON.stringify(order ?? null))) as DateColumn;
  }

  groups(column: number): GroupColumn {
    return parsed(() => this.#table.groups(column)) as GroupColumn;
  }

  export(format: "csv" | "xlsx", added: Added): Blob {
    // JSON from here may hold half a character, which Rust would refuse.
    const whole = (_: string, value: unknown) =>
      typeof value === "string" ? value.replace(/\p{Cs}/gu, "\uFFFD") : value;
    return new Blob([attempt(() => this.#table[format](JSON.stringify(added, whole)))], { type: MIME_TYPES[format] });
  }

  close() {
    this.#table.free();
  }
}
