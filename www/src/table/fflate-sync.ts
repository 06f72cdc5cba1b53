// Stands in for `fflate` in the XLSX libraries. Its own `zip` and `unzip` start `blob:` workers for large files, which a
// strict content security policy forbids. These run on the calling thread, which is a worker already.

import { type Unzipped, unzipSync, type Zippable, zipSync } from "fflate/browser";
import { Problem } from "../problem.js";
import { MAX_UNPACKED_MB } from "./limits.js";

export { strFromU8, strToU8, unzipSync, zipSync } from "fflate/browser";

export function zip(files: Zippable, done: (error: null, archive: Uint8Array) => void) {
  done(null, zipSync(files));
}

/** Unpacks only the XML, and nothing if that is too large. */
export function unzip(archive: Uint8Array, done: (error: null, files: Unzipped) => void) {
  const isXml = ({ name }: { name: string }) => /\.(xml|rels)$/.test(name);
  let size = 0;
  unzipSync(archive, {
    filter(file) {
      if (isXml(file)) size += file.originalSize;
      return false;
    },
  });
  if (size > MAX_UNPACKED_MB * 1e6) throw new Problem("file-too-large", MAX_UNPACKED_MB);
  done(null, unzipSync(archive, { filter: isXml }));
}
