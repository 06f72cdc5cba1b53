// Writes `dist/`: the entry, the worker, the types, the wasm files, the model, its add-ons, its packs and the notices.

import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { build as rolldown } from "rolldown";
import { writeNotices } from "./notices.js";
import { inRoot, ScriptError, tool } from "./shell.js";
import { BUILDS, buildWasm, CRATES, hashOf } from "./wasm.js";

const SOURCE = inRoot("package");
const NETWORKS = ["core", "picture", "sarcasm"];

async function bundle(input, output, options = {}) {
  const result = await rolldown({ input, write: false, transform: { target: "es2022" }, ...options, output });
  return result.output[0].code;
}

/**
 * Serves `bindings:NAME`. wasm-bindgen's module holds one instance for good; inside a function, it gives each model
 * its own, which can be dropped on `dispose` or after a trap.
 */
function bindingsPlugin(builds) {
  const prefix = "bindings:";
  return {
    name: "bindings",
    resolveId: (id) => (id.startsWith(prefix) ? id : null),
    async load(id) {
      if (!id.startsWith(prefix)) return null;
      const body = await bundle(builds[id.slice(prefix.length)].bindings, { format: "cjs", exports: "named" });
      return `export default function (queueMicrotask) {\nconst exports = {};\n${body}\nreturn exports;\n}`;
    },
  };
}

/** Writes each file under a name with its hash, and returns a plugin that puts those names into `assets.ts`. */
function emitAssets(files) {
  const names = Object.entries(files).map(([name, contents]) => {
    const hashed = name.replace(".", `-${hashOf(contents)}.`);
    writeFileSync(inRoot("dist", hashed), contents);
    return [name, hashed];
  });
  const rename = (code) => names.reduce((text, [name, hashed]) => text.replace(`"./${name}"`, `"./${hashed}"`), code);
  return { name: "assets", transform: (code, id) => (path.basename(id) === "assets.ts" ? rename(code) : null) };
}

/** Each model file's `contents`, with its `name` in `assets.ts` and its `file` in the package. */
function readModels() {
  const read = (...parts) => {
    if (!existsSync(inRoot("models", ...parts))) throw new ScriptError(`${inRoot("models", ...parts)} is missing.`);
    return readFileSync(inRoot("models", ...parts));
  };
  const network = (name) => ({ name, file: `${name}.safetensors`, contents: read(`${name}.safetensors`) });
  const pack = (file) => ({ name: path.parse(file).name, file: `language-${file}`, contents: read("languages", file) });
  return [...NETWORKS.map(network), ...readdirSync(inRoot("models/languages")).map(pack)];
}

/** The JSON in one of a model file's tensors. */
function descriptionOf({ file, contents }, tensor) {
  const headerEnd = 8 + Number(contents.readBigUInt64LE(0));
  const offsets = JSON.parse(contents.toString("utf8", 8, headerEnd))[tensor]?.data_offsets;
  if (!offsets) throw new ScriptError(`${file} has no ${tensor}.`);
  return JSON.parse(contents.toString("utf8", headerEnd + offsets[0], headerEnd + offsets[1]));
}

/** What `assets.ts` knows of the models before it has fetched them. */
function describe(models) {
  const [, picture, sarcasm, ...packs] = models;
  const shared = (ids, kind) => {
    if (new Set(ids).size !== 1) throw new ScriptError(`The ${kind} were made for different cores.`);
    return JSON.stringify(ids[0]);
  };
  const cores = [picture, sarcasm].map((addOn) => descriptionOf(addOn, "extends"));
  const words = packs.map((pack) => descriptionOf(pack, "pack.spec").continues);
  return {
    CORE_ID: shared(cores, "add-ons"),
    WORDS_ID: shared(words, "packs"),
    MODEL_BYTES: JSON.stringify(Object.fromEntries(models.map(({ name, contents }) => [name, contents.length]))),
  };
}

export async function buildPackage() {
  const builds = {
    ...Object.fromEntries(BUILDS.map((build) => [build, buildWasm(CRATES.engine, build)])),
    decoder: buildWasm(CRATES.decoder, "plain"),
  };
  const models = readModels();
  const transform = { target: "es2022", define: describe(models) };
  const bindings = bindingsPlugin(builds);

  rmSync(inRoot("dist"), { recursive: true, force: true });
  mkdirSync(inRoot("dist"));
  const assets = emitAssets({
    // Without imports or exports, the worker runs wherever a bundler copies it, as a script or as a module.
    "worker.js": await bundle(path.join(SOURCE, "workers/worker.ts"), { format: "iife" }, { plugins: [bindings] }),
    ...Object.fromEntries(models.map(({ file, contents }) => [file, contents])),
    ...Object.fromEntries(Object.entries(builds).map(([name, { wasm }]) => [`${name}.wasm`, readFileSync(wasm)])),
  });
  const entry = await bundle(
    path.join(SOURCE, "index.ts"),
    { format: "es" },
    { plugins: [bindings, assets], transform },
  );
  writeFileSync(inRoot("dist/index.js"), entry);
  writeNotices("dist", [CRATES.engine, CRATES.decoder]);

  const declarations = ["--noEmit", "false", "--declaration", "--emitDeclarationOnly", "--noCheck"];
  tool("typescript/bin/tsc", ["--project", SOURCE, ...declarations, "--outDir", inRoot("dist")]);
}
