// Runs every stage, or those named: `npm test -- lint node`.

import { readdirSync } from "node:fs";
import path from "node:path";
import { buildAll } from "./lib/build.js";
import { installPackages } from "./lib/dependencies.js";
import { cargo } from "./lib/rust.js";
import { inRoot, main, node, ScriptError, tool } from "./lib/shell.js";
import { installVulkanDriver } from "./lib/vulkan.js";
import { testKernels } from "./lib/wasm.js";

/** One file at a time, since each uses several cores. The timeout turns a hang into a failure. */
const NODE_TEST = ["--test", "--test-reporter=spec", "--test-concurrency=1", "--test-timeout=900000"];

let built;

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
    tool("prettier/bin/prettier.cjs", ["--check", "--log-level", "warn", "**/*.{js,ts,css,html}"]);
    tool("eslint/bin/eslint.js", ["--max-warnings", "0"]);
  },
  types() {
    for (const project of ["crates/wasm/ts", "www"]) tool("typescript/bin/tsc", ["--project", project]);
  },
  clippy: () => cargo(["clippy", "--workspace", "--all-targets", "--release", "--", "-D", "warnings"]),
  rust() {
    installVulkanDriver();
    cargo(["test", "--workspace", "--release"]);
  },
  kernels: () => withChromium(testKernels),
  node: () => endToEnd("node"),
  browser: () => withChromium(() => endToEnd("browser")),
  labels: () => endToEnd("labels"),
};

await main(async () => {
  const all = Object.keys(stages);
  const names = process.argv.length > 2 ? process.argv.slice(2) : all;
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
