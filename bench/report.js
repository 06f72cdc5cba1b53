export async function timed(action) {
  const began = performance.now();
  await action();
  return performance.now() - began;
}

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export const megabytes = (bytes) => (bytes / 1e6).toFixed(1);

/** A table cell that sets a figure beside its target. */
export const against = (target, met) => `${target}: ${met ? "met" : "MISSED"}`;

/** Rows of `{ [column]: cell }` as a Markdown table. */
export function formatTable(title, rows) {
  const columns = Object.keys(rows[0]);
  const widths = columns.map((column) => Math.max(column.length, ...rows.map((row) => row[column].length)));
  const line = (cell) =>
    `| ${columns.map((column, index) => cell(column, widths[index]).padEnd(widths[index])).join(" | ")} |`;
  const head = [line((column) => column), line((_, width) => "-".repeat(width))];
  return [`\n${title}\n`, ...head, ...rows.map((row) => line((column) => row[column]))].join("\n");
}

export const printTable = (title, rows) => console.log(formatTable(title, rows));
