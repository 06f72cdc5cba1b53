// Cargo's runner for tests that are compiled to wasm: `run-in-chromium.js TEST_RUNNER FILE.wasm`.
// wasm-bindgen's runner serves them and Chromium runs them. Node 20 will not do: its relaxed dot product, which is
// behind a flag, gives wrong sums.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";
import { launchOptions } from "./lib/chromium.js";

async function runPage(url) {
  const browser = await chromium.launch(launchOptions());
  try {
    const page = await browser.newPage();
    const crash = new Promise((_, reject) => page.once("pageerror", reject));
    const report = page.locator("#output", { hasText: "test result:" });
    await page.goto(url, { waitUntil: "commit" });
    return await Promise.race([report.textContent({ timeout: 600_000 }), crash]);
  } finally {
    await browser.close();
  }
}

const [runner, ...args] = process.argv.slice(2);
const server = spawn(runner, args, {
  env: { ...process.env, WASM_BINDGEN_USE_BROWSER: "1", NO_HEADLESS: "1", WASM_BINDGEN_TEST_ADDRESS: "127.0.0.1:0" },
  stdio: ["ignore", "pipe", "inherit"],
});
const exited = once(server, "exit");

let url;
for await (const line of createInterface({ input: server.stdout })) {
  url = /available at (http\S+)/.exec(line)?.[1];
  if (url) break;
  console.log(line);
}

if (url) {
  const report = await runPage(url).finally(() => server.kill());
  console.log(report);
  process.exitCode = report.includes("test result: ok") ? 0 : 1;
} else {
  // The file has no tests, or the runner failed.
  const [status] = await exited;
  process.exitCode = status ?? 1;
}
