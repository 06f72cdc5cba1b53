import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { file } from "./support/files.js";
import { analyse, chosen, exported, openPage, openTable, reported, shown } from "./support/page.js";

/** No fault that axe knows of, and nothing wider than the screen. */
async function assertUsable(page) {
  const { violations } = await page.evaluate(() => globalThis.axe.run());
  assert.deepEqual(
    violations.map(({ id, nodes }) => `${id}: ${nodes.map(({ target }) => target)}`),
    [],
  );
  await page.waitForFunction(() => globalThis.document.documentElement.scrollWidth <= globalThis.innerWidth);
}

/** Reaches an element by the Tab key alone, and presses Enter on it. */
async function press(page, selector) {
  await page.waitForSelector(selector);
  for (let tabs = 0; (await page.locator(`${selector}:focus`).count()) === 0; tabs++) {
    assert.ok(tabs < 60, `${selector} is out of the keyboard's reach`);
    await page.keyboard.press("Tab");
  }
  await page.keyboard.press("Enter");
}

const SETTINGS = [
  { language: "中文", lang: "zh", scheme: "dark", width: 1100, worst: "抱怨最多的是" },
  { language: "Tiếng Việt", lang: "vi", scheme: "light", width: 375, worst: "Bị phàn nàn nhiều nhất" },
];

for (const { language, lang, scheme, width, worst } of SETTINGS) {
  test(`every screen works by keyboard and passes axe: ${lang}, ${scheme}, ${width} px`, async (t) => {
    const { page } = await openPage(t);
    await page.setViewportSize({ width, height: 700 });
    await page.emulateMedia({ colorScheme: scheme });
    await page.selectOption("#language", { label: language });
    await page.waitForSelector(`html[lang=${lang}][data-scheme=${scheme}]`);
    await page.evaluate(axe.source);

    await press(page, "#examples button");
    await page.waitForSelector("#words .word");
    await assertUsable(page);
    await press(page, "nav a[href='#file']");
    await page.waitForSelector("#sample");
    await assertUsable(page);
    await press(page, "#sample");
    await press(page, "#reading summary");
    await assertUsable(page);
    await press(page, "#start:enabled");
    await reported(page);
    await page.waitForSelector("#run-state:focus");
    assert.ok((await page.textContent("#headlines")).includes(worst));
    await assertUsable(page);
    await press(page, "#topic-bars .bar");
    await page.waitForSelector("#quotes li");
    await assertUsable(page);
    await page.keyboard.press("Escape");
    await page.waitForSelector("#topic-bars .bar:focus");
    await press(page, "#praise-bars .subject > .link");
    await page.waitForSelector("#editor");
    await assertUsable(page);
  });
}

test("after one visit, everything works offline and the choices are remembered", async (t) => {
  const { page, host } = await openPage(t);
  await page.selectOption("#theme", { label: "Dark" });
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  const kept = await page.evaluate(async () => {
    const { caches } = globalThis;
    const keys = await Promise.all((await caches.keys()).map(async (name) => (await caches.open(name)).keys()));
    return keys.flat().map(({ url }) => url);
  });
  assert.equal(kept.filter((url) => /safetensors|undertone=/.test(url)).length, 1, "the model is stored once");

  host.close();
  await page.goto("about:blank");
  await page.goto(`${host.origin}/www/dist/`);
  assert.equal(await chosen(page, "#theme"), "Dark");
  await page.fill("textarea", "A lovely day.");
  await shown(page, "#verdict .label", "Positive");
  await page.click("nav >> text=Analyse a file");
  await openTable(page, file("one.csv", "review\nA lovely day."));
  await analyse(page);
  assert.equal((await exported(page, "xlsx")).name, "one-undertone.xlsx");
});
