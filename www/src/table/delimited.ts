// CSV, TSV and plain lines.

import Papa from "papaparse";
import { Problem } from "../problem.js";
import { isFilled, tally } from "./cells.js";
import { namesText } from "./column-names.js";
import { MAX_ROWS } from "./limits.js";

/** The unit separator, which no text holds, stands for a file of one column. */
const SEPARATORS = { comma: ",", semicolon: ";", tab: "\t", bar: "|", none: "\x1f" };
export type Separator = keyof typeof SEPARATORS;

export interface Dialect {
  /** Left out, it is worked out from the first rows. */
  separator?: Separator;
  /** Whether quotation marks are ordinary characters. */
  plainQuotes?: boolean;
}

export function readDelimited(source: string, dialect: Dialect): { rows: string[][]; separator: Separator } {
  // Excel's `sep=;` line is left as an empty one.
  const text = source.replace(/\r\n?/g, "\n").replace(/^"?sep=."?(?=\n)/i, "");
  const parse = (part: string, separator: Separator, preview: number) =>
    Papa.parse<string[]>(part, {
      delimiter: SEPARATORS[separator],
      newline: "\n",
      quoteChar: dialect.plainQuotes ? "\0" : '"',
      preview,
    });
  const separator = dialect.separator ?? findSeparator((each) => parse(text.slice(0, 200_000), each, 200).data);
  const { data, errors, meta } = parse(text, separator, 2 * MAX_ROWS);
  if (meta.truncated) throw new Problem("too-many-rows", MAX_ROWS);
  // After a stray quotation mark, the next rows would vanish into one cell.
  if (errors[0]) throw new Problem("bad-quotes", (errors[0].row ?? 0) + 1);
  return { rows: data, separator };
}

/**
 * The separator that cuts most rows into the same number of cells. Papa Parse's own guess is thrown by a title above
 * the header, and takes the commas in a single column of sentences for separators.
 */
function findSeparator(preview: (separator: Separator) => string[][]): Separator {
  const trials = (["tab", "semicolon", "bar", "comma"] as const).map((separator) => {
    const rows = preview(separator).filter((row) => row.some(isFilled));
    if (rows.length === 0) return { separator, width: 0, score: 1 };
    const cut = rows.filter((row) => row.length > 1);
    const [width, count] = tally(cut.map((row) => row.length))[0] ?? [1, 0];
    const hasHeader = cut.slice(0, 10).some((row) => row.length >= width && row.some(namesText));
    // Sentences have a space after their commas, and tables do not.
    const prose = cut.every((row) => row.slice(1).every((cell) => cell.startsWith(" "))) && cut.length < rows.length;
    const fits = hasHeader || (!namesText(rows[0]?.join("")) && !prose && cut.length > 0.6 * rows.length);
    return { separator, width, score: fits ? count / rows.length + Number(hasHeader) : 0 };
  });
  const [best] = trials.sort((a, b) => b.score - a.score || b.width - a.width);
  return best?.score ? best.separator : "none";
}
