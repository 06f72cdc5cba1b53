// Hands the user an export, or the report itself to open again.

import { words } from "../i18n/index.js";
import type { Results } from "./results.js";

export type Format = "xlsx" | "csv" | "json";

export async function download(results: Results, format: Format, fileName: string) {
  const { export: own, labels, report } = words.value;
  const exportWords = { ...own, labels: new Map(Object.entries(labels)), trends: report.trends };
  const blob = await results.write((edits) =>
    format === "json" ? results.store.call("save", edits) : results.store.call("export", format, edits, exportWords),
  );
  const link = document.createElement("a");
  link.href = URL.createObjectURL(blob);
  link.download = `${fileName.replace(/(-undertone)?\.\w+$/, "")}-undertone.${format}`;
  link.click();
  // Some browsers read the blob only once the user has chosen a folder.
  setTimeout(() => {
    URL.revokeObjectURL(link.href);
  }, 600_000);
}
