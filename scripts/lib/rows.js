import { readFileSync } from "node:fs";

/** The rows of a JSON Lines file. */
export function readRows(file) {
  const lines = readFileSync(file, "utf8").split("\n");
  return lines.filter((line) => line.trim() !== "").map((line) => JSON.parse(line));
}
