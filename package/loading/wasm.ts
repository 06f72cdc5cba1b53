// Compiles the wasm files. Of the engine's two builds, it picks the one that can run here.

import { messageOf, UndertoneError } from "../errors.js";
import { wasmUrls } from "./assets.js";
import { failed, onDisk, readBody, readFile, request, unlessStalled } from "./download.js";

type Name = keyof typeof wasmUrls;
type Build = Exclude<Name, "decoder">;

export interface Wasm {
  build: Build;
  module: WebAssembly.Module;
}

/** Shared by all models, so that they also share the machine code that gets optimised as it runs. */
const compiled = new Map<Name, WebAssembly.Module>();

export async function loadWasm(name: Name, signal: AbortSignal): Promise<WebAssembly.Module> {
  const module = compiled.get(name) ?? (await compile(wasmUrls[name](), signal));
  compiled.set(name, module);
  return module;
}

export async function loadEngine(signal: AbortSignal): Promise<Wasm> {
  const build = chooseBuild();
  return { build, module: await loadWasm(build, signal) };
}

/** A module with one function, which pushes three vectors and then runs `instructions`. */
function probe(...instructions: number[]) {
  const splat = [0x41, 0, 0xfd, 0x0f];
  const body = [0, ...splat, ...splat, ...splat, ...instructions, 0x0f, 0x0b];
  const header = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0, 1, 4, 1, 0x60, 0, 0, 3, 2, 1, 0];
  return new Uint8Array([...header, 10, body.length + 2, 1, body.length, ...body]);
}

/** `i32x4.relaxed_dot_i8x16_i7x16_add_s` */
const RELAXED_DOT = [0xfd, 0x93, 0x02];

function chooseBuild(): Build {
  if (typeof WebAssembly === "undefined" || !WebAssembly.validate(probe())) {
    throw new UndertoneError("backend-unavailable", "WebAssembly with SIMD is missing or switched off here.");
  }
  return WebAssembly.validate(probe(...RELAXED_DOT)) ? "relaxed" : "plain";
}

async function compile(url: URL, signal: AbortSignal): Promise<WebAssembly.Module> {
  if (!onDisk(url)) {
    try {
      // Only this way do browsers keep the machine code for the next visit.
      return await unlessStalled(url, WebAssembly.compileStreaming(fetch(url, { signal })));
    } catch {
      // A wrong content type, a bad copy in the HTTP cache, or a slow line. The way below gets past those, or tells why not.
    }
  }
  const bytes = onDisk(url)
    ? await readFile(url)
    : await readBody(url, await request(url, { signal, cache: "reload" }));
  try {
    return await WebAssembly.compile(bytes);
  } catch (cause) {
    if (!WebAssembly.validate(bytes)) throw failed(url, `the file is damaged (${messageOf(cause)})`, cause);
    const hint = "A content security policy needs 'wasm-unsafe-eval' in script-src.";
    throw new UndertoneError("backend-unavailable", `WebAssembly may not run here. ${hint}`, { cause });
  }
}
