// Hands the user an export, the report itself to open again, or what was taught.

import { words } from "../i18n/index.js";
import type { Results } from "./results.js";

export type Format = "xlsx" | "csv" | "json" | "taught";

export async function download(results: Results, format: Format, fileName: string) {
  offer(await write(results, format), format, fileName);
}

function write(results: Results, format: Format): Promise<Blob> {
  if (format === "taught") return results.writeTaught();
  const { export: own, labels, report } = words.value;
  const exportWords = { ...own, labels: new Map(Object.entries(labels)), trends: report.trends };
  return results.write((edits) =>
    format === "json" ? results.store.call("save", edits) : results.store.call("export", format, edits, exportWords),
  );
}

/** Saves a file that was made from the user's `fileName`. */
export function offer(blob: Blob, format: Format, fileName: string) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(blob);
  link.download = `${fileName.replace(/(-undertone)?\.\w+$/, "")}-undertone.${format}`;
  link.click();
  // Some browsers read the blob only once the user has chosen a folder.
  setTimeout(() => {
    URL.revokeObjectURL(link.href);
  }, 600_000);
}
