import assert from "node:assert/strict";
import { test } from "node:test";
import { rewrite } from "../support/browser.js";
import { file, tinyModel } from "./support/files.js";
import { alerted, openPage, shown, texts, transfer, useModel } from "./support/page.js";

test("pictures and sarcasm", async (t) => {
  const { page, host } = await openPage(t);
  const fetched = () =>
    host.requests.flatMap(({ path }) => /\/(picture|sarcasm)-.*\.safetensors$/.exec(path)?.[1] ?? []);
  await page.fill("textarea", "The lake was beautiful.");
  await page.waitForSelector("#verdict");
  const png = await page.screenshot({ clip: { x: 0, y: 0, width: 240, height: 120 } });
  const picture = (name) => file(name, png, "image/png");

  await t.test("no add-on is fetched before it is needed", async () => {
    await page.evaluate(() => navigator.serviceWorker.ready);
    assert.deepEqual(fetched(), []);
  });

  await t.test("a picture gets its regions, and a verdict beside that of the text", async () => {
    await page.setInputFiles("#picture-file", picture("lake.png"));
    await page.waitForSelector("#regions figcaption");
    assert.deepEqual(await texts(page, ".verdict h2"), ["With the picture", "Text alone"]);
    await page.waitForSelector("#regions canvas[width='1000'][height='500']");
    // The picture is a screenshot, whose background is light.
    const shades = await page.$eval("#regions canvas", (canvas) => {
      const reds = canvas
        .getContext("2d")
        .getImageData(0, 0, 1000, 500)
        .data.filter((_, at) => at % 4 === 0);
      return [
        reds.filter((red) => red > 200).length / reds.length,
        reds.filter((red) => red < 130).length / reds.length,
      ];
    });
    assert.ok(shades[0] > 0.05 && shades[1] > 0.5, `regions are light and the rest is dimmed: ${shades}`);
    assert.deepEqual(fetched(), ["picture"]);
  });

  await t.test("a picture can be dropped or pasted, and needs no text", async () => {
    await page.fill("textarea", "");
    for (const way of ["drop", "paste"]) {
      await page.click("text=Remove");
      await page.waitForSelector("#result", { state: "detached" });
      await transfer(page, way, picture(`${way}.png`));
      await page.waitForSelector("#regions canvas");
      assert.deepEqual(await texts(page, ".verdict h2"), ["With the picture"]);
    }
  });

  await t.test("a bad picture gets a message, and the text keeps its verdict", async () => {
    await page.fill("textarea", "Oh great, another delay.");
    await page.setInputFiles("#picture-file", file("broken.png", "no picture", "image/png"));
    await alerted(page, "This picture cannot be read");
    await shown(page, "#verdict", "Verdict");
    await page.click("text=Remove");
  });

  await t.test("sarcasm survives a failed download, and follows the conversation", async () => {
    rewrite(host, /sarcasm-/, (reply) => (reply.status = 503));
    await page.check("#sarcasm-wanted");
    await alerted(page, "A download failed");
    host.rewrite = undefined;
    await page.click("[role=alert] button");
    await shown(page, "#sarcasm .label", /Sarcastic|Sincere/);
    const alone = await page.innerHTML("#sarcasm");
    await page.fill("#context", "They cancelled the last train.\nThe next one is at six.");
    await page.fill("#authorHistory", "Yeah, right.\nWhat a surprise.");
    await page.waitForFunction((alone) => globalThis.document.querySelector("#sarcasm").innerHTML !== alone, alone);
    assert.equal(await page.locator("#sarcasm .probability").count(), 2);
    assert.ok(await page.isHidden("progress"));
  });

  await t.test("a model that cannot see says so", async () => {
    await useModel(page, tinyModel());
    await transfer(page, "drop", picture("lake.png"));
    await alerted(page, "cannot read pictures");
    assert.equal(await page.locator("#sarcasm").count(), 0);
  });
});
