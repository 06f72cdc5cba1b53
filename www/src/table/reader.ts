// A file as the Rust reader holds it. All that is known about formats, headers, columns and dates is in `crates/data`.

import type { Table } from "reader:bindings";
import { Problem } from "../problem.js";
import { MAX_FILE_MB } from "./limits.js";
import type {
  Added,
  Columns,
  DateColumn,
  GroupColumn,
  Order,
  Post,
  ReadOptions,
  Sheet,
  TableInfo,
} from "./reader-types.js";
import { attempt, type Bindings, parsed, toJson } from "./wasm.js";

const WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

export class OpenFile {
  readonly info: TableInfo;
  readonly #table: Table;

  static async read(start: () => Promise<Bindings>, file: File, options: ReadOptions): Promise<OpenFile> {
    if (file.size > MAX_FILE_MB * 1e6) throw new Problem("file-too-large", MAX_FILE_MB);
    const [{ Table: Reader }, bytes] = await Promise.all([
      start(),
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

  posts({ text, titles }: Pick<Columns, "text" | "titles">): Post[] {
    return parsed(() => this.#table.posts(text, Uint32Array.from(titles))) as Post[];
  }

  dates(column: number, order?: Order): DateColumn {
    return parsed(() => this.#table.dates(column, JSON.stringify(order ?? null))) as DateColumn;
  }

  groups(column: number): GroupColumn {
    return parsed(() => this.#table.groups(column)) as GroupColumn;
  }

  csv(added: Added): Blob {
    return new Blob([attempt(() => this.#table.csv(toJson(added)))], { type: "text/csv" });
  }

  xlsx(added: Added, second: Sheet): Blob {
    return new Blob([attempt(() => this.#table.xlsx(toJson(added), toJson(second)))], { type: WORKBOOK });
  }

  close() {
    this.#table.free();
  }
}
