import assert from "node:assert/strict";
import { test } from "node:test";
import { rewrite } from "../support/browser.js";
import { file, routingModel } from "./support/files.js";
import { alerted, openPage, shown, texts, useModel } from "./support/page.js";

const judged = (page, text) => shown(page, "#result[aria-busy=false] #marked", text);

test("the first screen", async (t) => {
  let release;
  const held = new Promise((resolve) => (release = resolve));
  const { page, host } = await openPage(t, { prepare: ({ host }) => rewrite(host, /\.safetensors$/, () => held) });

  await t.test("text typed before the model is there gets its result, and stays text", async () => {
    const text = "The <b>soup</b> was <img src=x> great";
    await page.fill("textarea", text);
    assert.ok(await page.isVisible("progress"));
    const scripts = host.requests.filter(({ path }) => /\/view-\S+\.js$/.test(path));
    assert.deepEqual(scripts, [], "the file view's code waits until it is needed");
    release();
    await judged(page, "soup");
    assert.equal(await page.textContent("#marked"), text);
    assert.equal(await page.locator("#result b, #result img").count(), 0);
    assert.equal(await page.locator("#verdict .probability").count(), 3);
    assert.ok(await page.isHidden("progress"));
    assert.match(await page.textContent("#timing"), /\d ms on the CPU/);
    await page.fill("textarea", "");
    await page.waitForSelector("#result", { state: "detached" });
  });

  await t.test("aspects, opinions, sentences, deciding words and asked topics are shown", async () => {
    await page.fill("#asked", "battery");
    await page.fill("textarea", "The pasta was delicious. The waiter was rude.");
    await judged(page, "pasta");
    assert.deepEqual(await texts(page, "mark.aspect[data-tone=positive]"), ["pasta"]);
    assert.deepEqual(await texts(page, "mark.aspect[data-tone=negative]"), ["waiter"]);
    assert.deepEqual(await texts(page, "mark.opinion"), ["delicious", "rude"]);
    assert.deepEqual(await texts(page, "#sentences .badge"), ["Positive", "Negative"]);
    assert.match(await page.textContent("#asked-topics"), /Not mentioned.*battery/);
    assert.doesNotMatch(await page.textContent("#aspects"), /battery/);
    await shown(page, "#words .word", /delicious|rude/);
    await page.fill("#asked", "");
  });

  await t.test("each example shows its result, and the last change wins", async () => {
    const buttons = await page.locator("#examples button").all();
    assert.equal(buttons.length, 9);
    for (const button of buttons) {
      await button.click();
      await judged(page, await page.inputValue("textarea"));
    }
    await page.fill("textarea", "A long and tiresome stay. ".repeat(100));
    await page.fill("textarea", "Short and sweet.");
    await judged(page, "Short and sweet.");
    assert.equal(await page.locator("[role=alert]").count(), 0);
  });

  await t.test("an input method's unfinished text is neither judged nor overwritten", async () => {
    await page.fill("textarea", "房间");
    await judged(page, "房间");
    const devtools = await page.context().newCDPSession(page);
    await devtools.send("Input.imeSetComposition", { text: "henhao", selectionStart: 6, selectionEnd: 6 });
    // Renders the view again in the middle of the composition.
    await page.selectOption("#language", { label: "中文" });
    await shown(page, "nav", "试一试");
    assert.equal(await page.inputValue("textarea"), "房间henhao");
    assert.equal(await page.textContent("#result[aria-busy=false] #marked"), "房间");
    await devtools.send("Input.insertText", { text: "很好" });
    await judged(page, "房间很好");
    await page.selectOption("#language", { label: "English" });
  });

  await t.test("Arabic runs from right to left", async () => {
    await page.fill("textarea", "الخدمة سيئة جدا ولن أعود مرة أخرى");
    await judged(page, "الخدمة");
    assert.equal(await page.locator("textarea:dir(rtl), #marked:dir(rtl)").count(), 2);
    await shown(page, "#verdict", "Negative");
  });

  await t.test("on a phone, the verdict is in view while typing, and a long name does not widen the page", async () => {
    const size = page.viewportSize();
    await page.setViewportSize({ width: 390, height: 664 });
    await page.setInputFiles("#picture-file", file(`${"holiday".repeat(20)}.png`, "no picture", "image/png"));
    await page.fill("textarea", "The soup was cold.");
    await shown(page, "#glance .badge", "Negative");
    const [field, glance] = await Promise.all(["textarea", "#glance"].map((it) => page.locator(it).boundingBox()));
    assert.ok(glance.y - field.y < 300);
    assert.equal(await page.evaluate(() => globalThis.document.documentElement.scrollWidth), 390);
    await page.click("text=Remove");
    await page.setViewportSize(size);
  });

  await t.test("a text that cannot be judged gets a reason", async () => {
    await page.fill("textarea", "Καλημέρα σας");
    await shown(page, "#verdict", "nothing here that the model can read");
    await page.fill("textarea", "word ".repeat(10_001));
    await alerted(page, "50,000 characters");
    await page.fill("textarea", "the tea was great");
  });

  await t.test("a file that is no model leaves the present one in use", async () => {
    await page.setInputFiles("#model-file", file("notes.safetensors", "Buy more tea."));
    await alerted(page, "not an undertone model");
    await page.fill("textarea", "the soup was great");
    await judged(page, "soup");
  });

  await t.test("the user's own model answers with its own labels, and offers only what it can do", async () => {
    await useModel(page, routingModel());
    await shown(page, "#verdict .probability", "billing");
    assert.equal(await page.locator("#asked, #picture-file, #sarcasm-wanted, mark, [role=alert]").count(), 0);
    await page.click("text=Use the built-in model");
    await shown(page, "#verdict .probability", "Neutral");
  });
});

test("a failed download says what to do, and can be tried again", async (t) => {
  const prepare = ({ host }) => rewrite(host, /\.safetensors$/, (reply) => (reply.status = 404));
  const { page, host } = await openPage(t, { prepare });
  await page.fill("textarea", "Lovely.");
  await alerted(page, /Check your connection.*404/);
  host.rewrite = undefined;
  await page.click("text=Try again >> nth=-1");
  await judged(page, "Lovely.");
  assert.equal(await page.locator("[role=alert]").count(), 0);
});
