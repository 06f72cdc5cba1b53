// The page's store in Node, over the reader's wasm as the build has left it.

import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { readerFiles } from "../../../scripts/lib/wasm.js";
import { importSource } from "./logic.js";

const { Store } = await importSource("table/store.ts");
const { Analysis, initSync, Table } = await import(pathToFileURL(readerFiles.bindings).href);
initSync({ module: readFileSync(readerFiles.wasm) });

export const newStore = () => new Store(async () => ({ Analysis, Table }));

export const ALL = { group: null, edits: [] };

/** A store with a file open as it is proposed, and its analysis begun. */
export async function begun(file, { topics = [], ...options } = {}) {
  const store = newStore();
  const table = await store.open(file, options);
  store.setDates(table.proposal.date);
  const groups = store.setGroups(table.proposal.group).largest;
  await store.begin({ ...table.proposal, topics });
  return { store, table, groups };
}
