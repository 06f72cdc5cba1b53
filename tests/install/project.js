// A user's project outside the checkout, with the apps of `apps/` and the package installed.

import assert from "node:assert/strict";
import { cpSync, writeFileSync } from "node:fs";
import path from "node:path";
import { inRoot, output, run } from "../../scripts/lib/shell.js";
import { assertNear, temporaryFolder } from "../support/fixtures.js";

/** `source` is what `npm install` is given. */
export function createProject(t, source) {
  const folder = temporaryFolder(t);
  cpSync(inRoot("tests/install/apps"), folder, { recursive: true });
  writeFileSync(path.join(folder, "package.json"), JSON.stringify({ private: true, type: "module" }));
  run("npm", ["install", "--no-audit", "--no-fund", "--loglevel", "error", source], { cwd: folder });
  return folder;
}

/** What the project's Node app prints. */
export function runInNode(folder) {
  const printed = output(process.execPath, ["node.js"], { cwd: folder, stdio: ["ignore", "pipe", "inherit"] });
  assert.ok(printed, "the app failed");
  return printed;
}

/** Asserts that an app has printed the answers of all verbs, with those of the Node app if that is given. */
export function assertAnswers(printed, expected = printed) {
  const [sentiment, { aspects }, sarcasm, pictured] = JSON.parse(printed);
  assert.ok(sentiment.probabilities && aspects.length > 0 && sarcasm.probabilities && pictured.regions > 0, printed);
  assertNear(JSON.parse(printed), JSON.parse(expected));
}
