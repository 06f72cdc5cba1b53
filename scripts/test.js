// Runs the stages named, as in `npm test -- lint node`, or else all but the slow ones.

import { readdirSync } from "node:fs";
import path from "node:path";
import { buildAll } from "./lib/build.js";
import { installPackages } from "./lib/dependencies.js";
import { installFirefox } from "./lib/firefox.js";
import { installOffice } from "./lib/office.js";
import { pythonIn } from "./lib/python.js";
import { cargo, COMMAND } from "./lib/rust.js";
import { inRoot, main, node, ScriptError, tool } from "./lib/shell.js";
import { installVulkanDriver } from "./lib/vulkan.js";
import { testKernels } from "./lib/wasm.js";

/** One file at a time, since each uses several cores. The timeout turns a hang into a failure. */
const NODE_TEST = ["--test", "--test-reporter=spec", "--test-concurrency=1", "--test-timeout=900000"];

/** Stages that run only when they are named. */
const SLOW = ["git-install", "spark"];

let built;
/** The Rust tests leave the command behind. Building it without their features would compile much of it again. */
let hasCommand = false;

function buildCommand() {
  if (!hasCommand) cargo(["build", "--release", "--workspace"]);
}

async function endToEnd(name) {
  await (built ??= buildAll());
  const folder = inRoot("tests", name);
  const files = readdirSync(folder).filter((file) => file.endsWith(".test.js"));
  node([...NODE_TEST, ...files.map((file) => path.join(folder, file))]);
}

async function withChromium(stage) {
  // Imported only now, since it needs the packages.
  (await import("./lib/chromium.js")).installChromium();
  await stage();
}

const stages = {
  fmt: () => cargo(["fmt", "--all", "--check"]),
  lint() {
    tool("prettier/bin/prettier.cjs", ["--check", "--log-level", "warn", "**/*.{js,jsx,ts,tsx,css,html}"]);
    tool("eslint/bin/eslint.js", ["--max-warnings", "0"]);
  },
  types() {
    for (const project of ["package", "www"]) tool("typescript/bin/tsc", ["--project", project]);
  },
  clippy: () => cargo(["clippy", "--workspace", "--all-targets", "--release", "--", "-D", "warnings"]),
  rust() {
    installVulkanDriver();
    cargo(["test", "--workspace", "--release"]);
    hasCommand = true;
  },
  kernels: () => withChromium(testKernels),
  node: () => endToEnd("node"),
  browser() {
    installFirefox();
    buildCommand();
    return withChromium(() => endToEnd("browser"));
  },
  page() {
    installOffice();
    return withChromium(() => endToEnd("page"));
  },
  labels: () => endToEnd("labels"),
  docs: () => endToEnd("docs"),
  install() {
    installPackages("tests/install");
    return withChromium(() => endToEnd("install"));
  },
  "git-install": () => endToEnd("install/git"),
  spark() {
    buildCommand();
    pythonIn("examples/spark", "test_judge.py", [COMMAND]);
  },
};

await main(async () => {
  const all = Object.keys(stages);
  const names = process.argv.length > 2 ? process.argv.slice(2) : all.filter((name) => !SLOW.includes(name));
  const unknown = names.find((name) => !all.includes(name));
  if (unknown) throw new ScriptError(`There is no stage "${unknown}". The stages: ${all.join(", ")}.`);

  installPackages();
  const failed = [];
  for (const name of names) {
    console.log(`\n== ${name}`);
    try {
      await stages[name]();
    } catch (error) {
      console.error(error instanceof ScriptError ? error.message : error);
      failed.push(name);
    }
  }
  if (failed.length > 0) throw new ScriptError(`Failed stages: ${failed.join(", ")}`);
  console.log(`\nPassed: ${names.join(", ")}`);
});
