// Writes the licences of the crates in a build's wasm, and the model card with its credits.

import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { WASM_TARGET, wasmToolchain } from "./rust.js";
import { inRoot, output, ScriptError } from "./shell.js";

const LICENCE_FILE = /^(licen[cs]e|copying|copyright|notice|unlicense)/i;
const RULE = `\n\n${"=".repeat(80)}\n\n`;
const HEAD = `The WebAssembly files hold Rust's standard library (MIT OR Apache-2.0, copyright The Rust Project Contributors)
and the crates below. LICENSE has undertone's own licence, and MODEL-CARD.md the credits of its models.`;

function askCargo(...args) {
  const printed = output("cargo", args, { env: wasmToolchain(), maxBuffer: 1e8, stdio: ["ignore", "pipe", "inherit"] });
  if (!printed) throw new ScriptError(`Failed: cargo ${args.join(" ")}`);
  return printed;
}

/** Others' crates that are compiled into these of ours, as `cargo metadata` describes them. */
function cratesIn(ours) {
  const tree = ["tree", "--target", WASM_TARGET, "--edges", "normal,no-proc-macro", "--prefix", "none"];
  const linked = ours.flatMap((crate) => askCargo(...tree, "--package", crate).match(/^\S+ v\S+/gm));
  const { packages } = JSON.parse(askCargo("metadata", "--format-version", "1", "--filter-platform", WASM_TARGET));
  return packages.filter(({ name, version, source }) => source && linked.includes(`${name} v${version}`));
}

/** The licence files that come with a crate or, where none does, its authors. */
function textsOf({ manifest_path: manifest, authors }) {
  const folder = path.dirname(manifest);
  const files = readdirSync(folder, { withFileTypes: true }).filter((it) => it.isFile() && LICENCE_FILE.test(it.name));
  const texts = files.map(({ name }) => readFileSync(path.join(folder, name), "utf8").trim());
  return texts.length > 0 ? texts : [`Copyright ${authors.join(", ") || "its authors"}`];
}

/** Each text stands once, under all the crates that have it. */
function noticesOf(crates) {
  const holders = new Map();
  for (const crate of crates) {
    const title = `${crate.name} ${crate.version} (${crate.license})`;
    for (const text of textsOf(crate)) holders.set(text, [...(holders.get(text) ?? []), title]);
  }
  return [HEAD, ...[...holders].map(([text, titles]) => `${titles.join("\n")}\n\n${text}`)].join(RULE);
}

/** `crates` are those of ours whose wasm lies in the folder. */
export function writeNotices(folder, crates) {
  writeFileSync(inRoot(folder, "NOTICES.txt"), `${noticesOf(cratesIn(crates))}\n`);
  copyFileSync(inRoot("LICENSE"), inRoot(folder, "LICENSE"));
  // Its links into the repository would lead nowhere.
  const card = readFileSync(inRoot("models/README.md"), "utf8").replaceAll(/\[([^\]]+)\]\((?!https:)[^)]+\)/g, "$1");
  writeFileSync(inRoot(folder, "MODEL-CARD.md"), card);
}
