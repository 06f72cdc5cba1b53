// Writes `dist/`: the entry, the worker, the types, the wasm files, the model and its add-ons.

import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { build as rolldown } from "rolldown";
import { inRoot, ScriptError, tool } from "./shell.js";
import { BUILDS, buildWasm, hashOf } from "./wasm.js";

const SOURCE = inRoot("package");
const MODELS = ["core", "picture", "sarcasm"];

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

function readModel(name) {
  const file = inRoot("models", `${name}.safetensors`);
  if (!existsSync(file)) throw new ScriptError(`${file} is missing.`);
  return readFileSync(file);
}

/** The id of the core that an add-on was trained on, which it keeps as JSON in its tensor `extends`. */
function coreOf(name, addOn) {
  const headerEnd = 8 + Number(addOn.readBigUInt64LE(0));
  const offsets = JSON.parse(addOn.toString("utf8", 8, headerEnd)).extends?.data_offsets;
  if (!offsets) throw new ScriptError(`models/${name}.safetensors is no add-on.`);
  return JSON.parse(addOn.toString("utf8", headerEnd + offsets[0], headerEnd + offsets[1]));
}

/** What `assets.ts` knows of the models before it has fetched them. */
function describe(models) {
  const id = coreOf("picture", models.picture);
  if (id !== coreOf("sarcasm", models.sarcasm)) throw new ScriptError("The add-ons were trained on different cores.");
  const sizes = Object.fromEntries(MODELS.map((name) => [name, models[name].length]));
  return { CORE_ID: JSON.stringify(id), MODEL_BYTES: JSON.stringify(sizes) };
}

export async function buildPackage() {
  const builds = {
    ...Object.fromEntries(BUILDS.map((build) => [build, buildWasm("undertone-wasm", build)])),
    decoder: buildWasm("undertone-decoder-wasm", "plain"),
  };
  const models = Object.fromEntries(MODELS.map((name) => [name, readModel(name)]));
  const transform = { target: "es2022", define: describe(models) };
  const bindings = bindingsPlugin(builds);

  rmSync(inRoot("dist"), { recursive: true, force: true });
  mkdirSync(inRoot("dist"));
  const assets = emitAssets({
    // Without imports or exports, the worker runs wherever a bundler copies it, as a script or as a module.
    "worker.js": await bundle(path.join(SOURCE, "workers/worker.ts"), { format: "iife" }, { plugins: [bindings] }),
    ...Object.fromEntries(MODELS.map((name) => [`${name}.safetensors`, models[name]])),
    ...Object.fromEntries(Object.entries(builds).map(([name, { wasm }]) => [`${name}.wasm`, readFileSync(wasm)])),
  });
  const entry = await bundle(
    path.join(SOURCE, "index.ts"),
    { format: "es" },
    { plugins: [bindings, assets], transform },
  );
  writeFileSync(inRoot("dist/index.js"), entry);

  const declarations = ["--noEmit", "false", "--declaration", "--emitDeclarationOnly", "--noCheck"];
  tool("typescript/bin/tsc", ["--project", SOURCE, ...declarations, "--outDir", inRoot("dist")]);
}
