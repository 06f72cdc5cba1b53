import assert from "node:assert/strict";
import { test } from "node:test";
import { tinyModel } from "./support/files.js";
import { openPage, useModel } from "./support/page.js";

test("a device is measured on both backends, and a software adapter is named as one", async (t) => {
  const { page } = await openPage(t);
  await useModel(page, tinyModel());
  await page.click("#measure summary");
  await page.click("#measure button");
  const [, cpu, gpu, agreement] = (await page.textContent("#measure output")).split("\n");
  assert.match(cpu, /^CPU, .* ms for 1; .* ms for 32; .* ms for 256$/);
  assert.match(gpu, /^WebGPU, .*in software.* ms for 1/);
  assert.match(agreement, /^They agree/);

  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.click("#measure >> text=Copy");
  assert.ok((await page.evaluate(() => navigator.clipboard.readText())).includes(cpu));
});
