// The user's table with the findings beside it, as CSV or XLSX.

import Papa from "papaparse";
import writeWorkbook from "write-excel-file/universal";
import { foldName } from "../names.js";
import { Problem } from "../problem.js";
import { toneOf } from "../tone.js";
import { type Cell, cellText, type Row } from "./cells.js";
import { complains, type Finding, isAbout } from "./finding.js";
import { MAX_EXCEL_CELL } from "./limits.js";
import type { Table } from "./table.js";

/** In the interface's language. */
export interface ExportWords {
  columns: Record<"sentiment" | "score" | "complaint" | "criticised" | "praised", string>;
  labels: Map<string, string>;
  yes: string;
  no: string;
  pending: string;
}

/** A header, then every row of the table, also those that have no finding yet. */
export function exportRows(
  { names, rows }: Table,
  findings: readonly (Finding | undefined)[],
  { topics, find }: { topics: readonly string[]; find: boolean },
  words: ExportWords,
): Row[] {
  const { sentiment, score, complaint, criticised, praised } = words.columns;
  const added = [sentiment, score, complaint, ...topics, ...(find ? [criticised, praised] : [])];
  const label = ({ label }: { label: string }) => words.labels.get(label) ?? label;

  function cellsOf(finding: Finding | undefined): Row {
    if (!finding) return [words.pending];
    if (finding.error) return [`${words.pending} (${finding.error})`];
    const { mentions } = finding;
    const verdict = complains(finding) ? words.yes : toneOf(finding) === "none" ? null : words.no;
    const found = (tone: string) =>
      [...new Set(mentions.filter((each) => each.kind === "found" && each.tone === tone).map(({ name }) => name))].join(
        ", ",
      );
    return [
      label(finding),
      finding.score === null ? null : Number(finding.score.toFixed(3)),
      verdict,
      ...topics.map((name) => mentions.filter((each) => isAbout(each, { kind: "topic", name })).map(label)[0] ?? null),
      ...(find ? [found("negative"), found("positive")] : []),
    ];
  }

  const pad = (row: Row, { length }: string[]) => Array.from({ length }, (_, column) => row[column] ?? null);
  const body = rows.map((row, index) => [...pad(row, names), ...pad(cellsOf(findings[index]), added)]);
  return [[...names, ...distinctNames(added, names)], ...body];
}

/** Numbers those of `names` that are taken, so that no column of the user's is shadowed. */
function distinctNames(names: string[], others: string[]): string[] {
  const taken = new Set(others.map(foldName));
  return names.map((name) => {
    let free = name;
    for (let number = 2; taken.has(foldName(free)); number++) free = `${name} (${number})`;
    taken.add(foldName(free));
    return free;
  });
}

/** What a spreadsheet would run, which a negative number is not. Papa Parse's own pattern misses cells of several lines. */
const FORMULA = /^(?!-\d+([.,]\d+)?$)(\s*[=+\-@＝＋－＠]|[\t\r])/;

/** With semicolons come decimal commas, as in the regions whose Excel writes them. The BOM tells Excel that it is UTF-8. */
export function toCsv(rows: Row[], delimiter: "," | ";"): Blob {
  const write = (cell: Cell) =>
    typeof cell === "number" && delimiter === ";" ? String(cell).replace(".", ",") : cellText(cell);
  const cells = rows.map((row) => row.map(write));
  return new Blob(["\uFEFF", Papa.unparse(cells, { delimiter, escapeFormulae: FORMULA }), "\r\n"], {
    type: "text/csv",
  });
}

/** Texts are written as strings, which Excel never runs. `untyped` cells come from a file that has only texts. */
export function toXlsx(rows: Row[], { untyped, numbers }: { untyped: boolean; numbers: number[] }): Promise<Blob> {
  const tooLong = rows.findIndex((row) => row.some((cell) => typeof cell === "string" && cell.length > MAX_EXCEL_CELL));
  if (tooLong >= 0) throw new Problem("cell-too-long", numbers[tooLong - 1] ?? 1);

  function write(cell: Cell) {
    if (cell instanceof Date)
      return { value: cell, format: cellText(cell).includes(":") ? "yyyy-mm-dd hh:mm:ss" : "yyyy-mm-dd" };
    return typeof cell === "string" ? escapeCodes(cell) : cell;
  }
  const [head = [], ...body] = rows;
  const top = rows.slice(0, 100);
  const columns = head.map((_, column) => ({
    width: Math.min(60, 4 + Math.max(6, ...top.map((row) => cellText(row[column]).length))),
  }));
  const titles = head.map((name) => ({ value: escapeCodes(cellText(name)), fontWeight: "bold" as const }));
  return writeWorkbook([titles, ...body.map((row) => row.map((cell) => write(untyped ? typed(cell) : cell)))], {
    columns,
    stickyRowsCount: 1,
  }).toBlob();
}

/** Only where nothing is lost or guessed: `007`, `1.200` and `03/04/2025` stay texts. */
function typed(cell: Cell): Cell {
  if (typeof cell !== "string") return cell;
  if (/^(0|-?[1-9]\d{0,10})$/.test(cell)) return Number(cell);
  const date = /^20\d\d-\d\d-\d\d$/.test(cell) ? new Date(cell) : undefined;
  return date?.getUTCDate() === Number(cell.slice(-2)) ? date : cell;
}

/** XLSX spells as `_x000D_` the characters that XML would lose, and an underscore that would start such a code. */
function escapeCodes(text: string): string {
  const code = (character: string) => `_x${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}_`;
  // The library looks strings up in a plain object, where `constructor` and its like are taken.
  if (text in Object.prototype) return code(text) + text.slice(1);
  return text.replace(/_(?=x[\da-f]{4})|(?![\t\n])[\p{Cc}\uFFFD]/giu, code);
}
