// The packed package in a project outside the checkout. No tool has a configuration file.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { after, test } from "node:test";
import { promisify, stripVTControlCharacters } from "node:util";
import { inRoot, node, run, tool } from "../../scripts/lib/shell.js";
import { newPage, startHost } from "../support/browser.js";
import { temporaryFolder } from "../support/fixtures.js";
import { watchMemories } from "../support/patches.js";
import { assertAnswers, createProject, runInNode } from "./project.js";

const packed = temporaryFolder({ after });
run("npm", ["pack", "--ignore-scripts", "--silent", "--pack-destination", packed]);
const tarball = path.join(packed, readdirSync(packed)[0]);
const project = createProject({ after }, tarball);
const inNode = runInNode(project);

// Copies, since Next.js follows no link out of its project.
cpSync(inRoot("tests/install/node_modules"), path.join(project, "node_modules"), {
  recursive: true,
  verbatimSymlinks: true,
});
cpSync(inRoot("examples/react"), path.join(project, "react"), {
  recursive: true,
  filter: (file) => path.basename(file) !== "node_modules",
});

const VITE = inRoot("node_modules/vite/bin/vite.js");
const installed = (script) => path.join(project, "node_modules", script);
const inProject = { cwd: project, env: { NEXT_TELEMETRY_DISABLED: "1" } };

/** Starts a tool's own server for one test, and returns the address that it prints. */
async function startServer(t, args) {
  const env = { ...process.env, ...inProject.env };
  const server = spawn(process.execPath, args, { cwd: project, env, stdio: ["ignore", "pipe", "inherit"] });
  const ended = once(server, "exit");
  t.after(() => (server.kill(), ended));
  return new Promise((resolve, reject) => {
    let printed = "";
    server.stdout.on("data", (text) => {
      const origin = /(http:\/\/127\.0\.0\.1:\d+)\D/.exec(stripVTControlCharacters((printed += text)))?.[1];
      if (origin) resolve(origin);
    });
    ended.then(() => reject(new Error(`The server ended: ${printed}`)), reject);
  });
}

async function visit(t, url) {
  const page = await newPage(t);
  await page.addInitScript(watchMemories);
  assert.ok((await page.goto(url)).ok());
  return page;
}

/** A worker that cannot start would otherwise go unnoticed, since the page then does its work. */
const assertNoWasmInPage = async (page) => assert.equal(await page.evaluate(() => globalThis.memories.length), 0);

async function assertPage(t, url) {
  const page = await visit(t, url);
  assertAnswers(await page.textContent("output"), inNode);
  await assertNoWasmInPage(page);
}

async function assertStatic(t, file) {
  const host = await startHost(t, {}, project);
  await assertPage(t, `${host.origin}/${file}`);
}

test("Node", () => assertAnswers(inNode));

test("it has no script that npm warns of, and carries its notices and credits", () => {
  const read = (file) => readFileSync(installed(`undertone/${file}`), "utf8");
  const scripts = Object.keys(JSON.parse(read("package.json")).scripts);
  assert.doesNotMatch(scripts.join(" "), /\b(prepare|(pre|post)?install)\b/);
  assert.match(read("dist/NOTICES.txt"), /^serde \d.*Permission is hereby granted/ms);
  assert.match(read("dist/MODEL-CARD.md"), /Socher et al/);
});

test("no bundler", (t) => assertStatic(t, "no-bundler.html"));

test("Vite", (t) => {
  node([VITE, "build", "--base", "./", "--logLevel", "warn"], inProject);
  return assertStatic(t, "dist/index.html");
});

test("webpack 5", async (t) => {
  const webpack = promisify(createRequire(installed("."))("webpack"));
  const stats = await webpack({
    mode: "production",
    context: project,
    output: { path: path.join(project, "webpack") },
  });
  const { errors, warnings } = stats.toJson();
  // It advises against any file of a model's size.
  assert.deepEqual(
    [...errors, ...warnings].filter(({ message }) => !/size limit|performance/.test(message)),
    [],
  );
  await assertStatic(t, "webpack.html");
});

test("Next.js", async (t) => {
  const next = installed("next/dist/bin/next");
  node([next, "build"], inProject);
  const origin = await startServer(t, [next, "start", "--hostname", "127.0.0.1", "--port", "0"]);
  for (const side of ["client", "server"]) await t.test(`on the ${side}`, (t) => assertPage(t, `${origin}/${side}`));
});

test("the React example gives live feedback under StrictMode, on Vite's development server", async (t) => {
  tool("typescript/bin/tsc", ["--project", "react"], inProject);
  const page = await visit(t, await startServer(t, [VITE, "react", "--host", "127.0.0.1", "--port", "0"]));
  for (const [text, feedback] of [
    ["Thank you, this is wonderful!", "friendly"],
    ["This is awful and I hate it.", "harsh"],
  ]) {
    await page.getByLabel("Your comment").clear();
    await page.getByLabel("Your comment").pressSequentially(text);
    await page.getByRole("status").getByText(feedback).waitFor();
  }
  assert.equal(page.workers().length, 1, "the first mount's model is gone");
  await assertNoWasmInPage(page);
});

test("publint has no complaint", () => {
  assert.doesNotThrow(() => node([installed("publint/src/cli.js"), "run", tarball, "--strict"], inProject));
});

test("the types resolve for ES modules in Node and in bundlers", () => {
  const check = [
    installed("@arethetypeswrong/cli/dist/index.js"),
    tarball,
    "--profile",
    "esm-only",
    "--no-definitely-typed",
  ];
  assert.doesNotThrow(() => node(check, inProject));
});
