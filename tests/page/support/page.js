// Driving the built page.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { newPage, startHost, STRICT_POLICY } from "../../support/browser.js";

/**
 * The page under a sub-path and a strict policy. `prepare` runs before it loads. The test fails if the page breaks the
 * policy, which is also what contacting another host would do.
 */
export async function openPage(t, { view = "try", prepare } = {}) {
  const host = await startHost(t, STRICT_POLICY);
  const page = await newPage(t);
  // Inference on a busy machine.
  page.setDefaultTimeout(60_000);
  const violations = [];
  page.on("console", (message) => /content security policy/i.test(message.text()) && violations.push(message.text()));
  t.after(() => assert.deepEqual(violations, []));
  await prepare?.({ host, page });
  await page.goto(`${host.origin}/www/dist/index.html#${view}`);
  return { host, page };
}

export const shown = (page, selector, text) => page.locator(selector, { hasText: text }).first().waitFor();
export const alerted = (page, text) => shown(page, "[role=alert]", text);
export const texts = (page, selector) => page.locator(selector).allTextContents();
export const periodRows = (page) =>
  page.$$eval("#periods tbody tr", (rows) =>
    rows.map((row) => [...row.cells].map((cell) => cell.textContent.trim()).join(" ")),
  );
export const chosen = (page, select) => page.textContent(`${select} option:checked`);

export async function useModel(page, model) {
  await page.setInputFiles("#model-file:enabled", model);
  await shown(page, "#model-name", model.name);
}

export async function openTable(page, table) {
  await page.setInputFiles("#table-file", table);
  await shown(page, "#setup[aria-busy=false] #file-name", table.name);
}

/** Waits for the run to reach a state, and for the report to catch up with it. */
export async function reported(page, state = "finished") {
  await page.waitForSelector(`#run[data-state=${state}]`);
  await page.waitForSelector("#report[aria-busy=false]");
}

export async function analyse(page) {
  await page.click("#start");
  await reported(page);
}

export async function exported(page, format) {
  const [download] = await Promise.all([page.waitForEvent("download"), page.click(`#export-${format}`)]);
  return { name: download.suggestedFilename(), bytes: await readFile(await download.path()) };
}

/** Drops a file on the page, or pastes it. */
export function transfer(page, type, { name, mimeType, buffer }) {
  return page.evaluate(
    ([type, name, mimeType, bytes]) => {
      const { ClipboardEvent, DataTransfer, document, DragEvent } = globalThis;
      const data = new DataTransfer();
      data.items.add(new File([Uint8Array.from(bytes)], name, { type: mimeType }));
      const options = { bubbles: true, cancelable: true, dataTransfer: data, clipboardData: data };
      document.body.dispatchEvent(new (type === "drop" ? DragEvent : ClipboardEvent)(type, options));
    },
    [type, name, mimeType, [...buffer]],
  );
}
