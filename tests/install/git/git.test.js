// npm clones the latest commit and builds all its wasm, which takes minutes.

import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { inRoot } from "../../../scripts/lib/shell.js";
import { assertAnswers, createProject, runInNode } from "../project.js";

test("installed from a git URL, the package runs every verb", (t) => {
  assertAnswers(runInNode(createProject(t, `git+${pathToFileURL(inRoot())}`)));
});
