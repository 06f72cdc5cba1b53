import type * as fs from "node:fs/promises";
import type * as os from "node:os";
import type * as threads from "node:worker_threads";

interface Builtins {
  "fs/promises": typeof fs;
  os: typeof os;
  worker_threads: typeof threads;
}

/** Tested by tag, since bundlers give pages a stand-in for `process`. */
export const inNode = Object.prototype.toString.call(globalThis.process) === "[object process]";

/** A module of Node's, reached in a way that bundlers neither follow nor warn about. */
export async function builtin<Name extends keyof Builtins>(name: Name): Promise<Builtins[Name]> {
  const id = `node:${name}`;
  // Node has `getBuiltinModule` from 20.16.
  const { getBuiltinModule } = globalThis.process as Partial<NodeJS.Process>;
  return (getBuiltinModule?.(id) ?? (await import(/* webpackIgnore: true */ /* @vite-ignore */ id))) as Builtins[Name];
}
