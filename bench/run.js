import { mkdtempSync, rmSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { chromium } from "playwright-core";
import { installChromium, launchOptions } from "../scripts/lib/chromium.js";
import { serve } from "../scripts/lib/server.js";
import { ScriptError } from "../scripts/lib/shell.js";
import { suites } from "./suites.js";
import { readTexts } from "./texts.js";

/** Runs the suites in one browser. */
export async function benchmark({ only, quick, data }) {
  const all = Object.keys(suites);
  const unknown = only?.find((name) => !all.includes(name));
  if (unknown) throw new ScriptError(`There is no benchmark "${unknown}". The benchmarks: ${all.join(", ")}.`);
  const chosen = all.filter((name) => only?.includes(name) ?? true).map((name) => suites[name]);
  // A wrong folder should fail before the models are made, which takes minutes.
  readTexts(data, "sentences", 1);
  for (const prepare of chosen.flatMap((suite) => suite.prepare)) prepare(path.resolve(data));
  installChromium();

  // A profile on disk, as users have: a private window caches in memory, and keeps no compiled code.
  const profile = mkdtempSync(path.join(os.tmpdir(), "undertone-bench-"));
  const browser = await chromium.launchPersistentContext(profile, launchOptions());
  const host = await serve({ "cache-control": "max-age=86400" });

  async function measure(name, input) {
    const page = await browser.newPage();
    await page.goto(host.origin);
    const call = async ([name, input]) => (await import("/bench/page/measure.js"))[name](input);
    return page.evaluate(call, [name, input]).finally(() => page.close());
  }

  try {
    console.log(`\nChromium ${browser.browser().version()} on ${os.cpus()[0].model}, one thread each`);
    if (quick) console.log("A quick run: too few texts, and too little warm-up, for its figures to count.");
    for (const suite of chosen) await suite.run({ measure, host, data, quick });
  } finally {
    host.close();
    await browser.close();
    rmSync(profile, { recursive: true, force: true });
  }
}
