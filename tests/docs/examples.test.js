// Runs each `js` example of the README and the docs in Node, as a module of its own. An example may use `load`, a loaded
// `model` and a picture `file` without declaring them, and may read `photo.jpg` and `my-model.safetensors`.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { inRoot } from "../../scripts/lib/shell.js";
import { MODEL_PATH, temporaryFolder } from "../support/fixtures.js";
import { PICTURES } from "../support/pictures/index.js";

const GLOBALS = `import { readFileSync } from "node:fs";
  import { load } from "undertone";
  Object.assign(globalThis, { load, model: await load(), file: new File([readFileSync("photo.jpg")], "photo.jpg") });`;

const folder = temporaryFolder({ after });
const inFolder = (name) => path.join(folder, name);
mkdirSync(inFolder("node_modules"));
symlinkSync(inRoot(), inFolder("node_modules/undertone"), "junction");
copyFileSync(MODEL_PATH, inFolder("my-model.safetensors"));
writeFileSync(inFolder("photo.jpg"), PICTURES.find(({ name }) => name === "baseline.jpg").bytes);
writeFileSync(inFolder("globals.mjs"), GLOBALS);

const pagesIn = (place) =>
  readdirSync(inRoot(place)).flatMap((name) => (name.endsWith(".md") ? path.join(place, name) : []));

const examples = [...pagesIn("."), ...pagesIn("docs")].flatMap((page) => {
  const text = readFileSync(inRoot(page), "utf8");
  return Array.from(text.matchAll(/^```js\r?\n(.*?)^```/gms), ({ 1: code, index }) => ({
    place: `${page}:${text.slice(0, index).split("\n").length}`,
    code,
  }));
});

test("the API's page has examples", () => assert.ok(examples.some(({ place }) => place.includes("api.md"))));

for (const { place, code } of examples) {
  test(place, () => {
    writeFileSync(inFolder("example.mjs"), `import "./globals.mjs"; ${code}`);
    const { status, stderr } = spawnSync(process.execPath, ["example.mjs"], { cwd: folder, encoding: "utf8" });
    assert.equal(status, 0, stderr);
  });
}
