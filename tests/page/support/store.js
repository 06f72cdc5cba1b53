// The page's store in Node, over the reader's wasm as the build has left it.

import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { readerFiles } from "../../../scripts/lib/wasm.js";
import { importSource } from "./logic.js";

const { Store } = await importSource("table/store.ts");
const { initSync, Table } = await import(pathToFileURL(readerFiles.bindings).href);
initSync({ module: readFileSync(readerFiles.wasm) });

export const newStore = () => new Store(async () => Table);
