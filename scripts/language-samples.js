// Writes `checkpoints/language-samples.jsonl`, on which the language detector and the packs are built: the sentences
// that come with the Lingua library. Cargo fetches them.

import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { inRoot, main, output, ScriptError } from "./lib/shell.js";

const VERSION = "1.3.0";

/** Malay is left out: it cannot be told from Indonesian, and the model reads it as that. */
const LANGUAGES = `af afrikaans, sq albanian, ar arabic, az azerbaijani, eu basque, be belarusian, nb bokmal,
  bg bulgarian, ca catalan, zh chinese, hr croatian, cs czech, da danish, nl dutch, en english, eo esperanto,
  et estonian, fi finnish, fr french, de german, hu hungarian, is icelandic, id indonesian, ga irish, it italian,
  ja japanese, kk kazakh, ko korean, la latin, lv latvian, lt lithuanian, mk macedonian, mi maori, mn mongolian,
  fa persian, pl polish, pt portuguese, ro romanian, ru russian, sr serbian, sn shona, sk slovak, sl slovene,
  so somali, st sotho, es spanish, sw swahili, sv swedish, tl tagalog, th thai, tr turkish, uk ukrainian, ur urdu,
  vi vietnamese, cy welsh, yo yoruba, zu zulu`
  .split(",")
  .map((pair) => pair.trim().split(" "));

const crateOf = (name) => `lingua-${name}-language-model`;

function fetchCrates() {
  const folder = mkdtempSync(path.join(tmpdir(), "undertone-"));
  const dependencies = LANGUAGES.map(([, name]) => `${crateOf(name)} = "=${VERSION}"`);
  const manifest = ["[package]", 'name = "samples"', "[lib]", 'path = "lib.rs"', "[dependencies]", ...dependencies];
  writeFileSync(path.join(folder, "Cargo.toml"), manifest.join("\n"));
  const metadata = output("cargo", ["metadata", "--format-version", "1"], { cwd: folder, maxBuffer: 2 ** 26 });
  rmSync(folder, { recursive: true });
  if (!metadata) throw new ScriptError("Cargo could not fetch Lingua's language models.");
  return new Map(JSON.parse(metadata).packages.map((crate) => [crate.name, path.dirname(crate.manifest_path)]));
}

await main(() => {
  const folders = fetchCrates();
  const rows = LANGUAGES.flatMap(([lang, name]) => {
    const sentences = readFileSync(path.join(folders.get(crateOf(name)), "testdata/sentences.txt"), "utf8");
    return sentences.split(/\r?\n/).flatMap((text) => (text ? `${JSON.stringify({ text, lang })}\n` : []));
  });
  mkdirSync(inRoot("checkpoints"), { recursive: true });
  writeFileSync(inRoot("checkpoints/language-samples.jsonl"), rows.join(""));
  console.log(`Wrote ${rows.length} sentences.`);
});
