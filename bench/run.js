import { mkdtempSync, rmSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { chromium } from "playwright-core";
import { installChromium, launchOptions } from "../scripts/lib/chromium.js";
import { serve } from "../scripts/lib/server.js";
import { inRoot, node, ScriptError } from "../scripts/lib/shell.js";
import { pythonIn } from "../scripts/lib/python.js";
import { longSuites, suites } from "./suites.js";
import { readTexts } from "./texts.js";

/** Without a window, and on Linux, Chromium uses a GPU only when told to. */
const GPU_FLAGS = ["--enable-unsafe-webgpu", "--enable-gpu", "--enable-features=Vulkan"];

/** Runs the suites named, or all that run in a browser. */
export async function benchmark({ only = Object.keys(suites), quick, data }) {
  const all = Object.keys({ ...suites, ...longSuites });
  const unknown = only.find((name) => !all.includes(name));
  if (unknown) throw new ScriptError(`There is no benchmark "${unknown}". The benchmarks: ${all.join(", ")}.`);
  const choose = (from) => Object.keys(from).flatMap((name) => (only.includes(name) ? [from[name]] : []));
  const [inBrowser, long] = [choose(suites), choose(longSuites)];
  prepare([...inBrowser, ...long], data);
  if (inBrowser.length > 0) await runInBrowser(inBrowser, { quick, data });
  for (const { script } of long) {
    const args = ["--data", path.resolve(data)];
    if (script.endsWith(".py")) pythonIn("bench", script, args);
    else node([inRoot("bench", script), ...args]);
  }
}

/** Serves the WebGPU benchmark to the user's own browser, until the process is stopped. */
export async function servePage({ data }) {
  prepare([suites.webgpu], data);
  console.log(`\nOpen ${(await serve()).origin}/bench/page/index.html`);
}

function prepare(chosen, data) {
  // A wrong folder should fail before the models are made, which takes minutes.
  readTexts(data, "sentences", 1);
  for (const step of new Set(chosen.flatMap((suite) => suite.prepare))) step(path.resolve(data));
}

async function runInBrowser(chosen, { quick, data }) {
  installChromium();
  // A profile on disk, as users have: a private window caches in memory, and keeps no compiled code.
  const profile = mkdtempSync(path.join(os.tmpdir(), "undertone-bench-"));
  const browser = await chromium.launchPersistentContext(profile, launchOptions(...GPU_FLAGS));
  const host = await serve({ "cache-control": "max-age=86400" });

  async function measure(name, input) {
    const page = await browser.newPage();
    await page.goto(host.origin);
    const call = async ([name, input]) => (await import("/bench/page/measure.js"))[name](input);
    return page.evaluate(call, [name, input]).finally(() => page.close());
  }

  try {
    console.log(`\nChromium ${browser.browser().version()} on ${os.cpus()[0].model}`);
    if (quick) console.log("A quick run: too few texts, and too little warm-up, for its figures to count.");
    for (const suite of chosen) await suite.run({ measure, host, data, quick });
  } finally {
    host.close();
    await browser.close();
    rmSync(profile, { recursive: true, force: true });
  }
}
