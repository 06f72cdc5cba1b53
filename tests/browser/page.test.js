import assert from "node:assert/strict";
import { test } from "node:test";
import { newPage, rewrite, startHost } from "../support/browser.js";

/** The built page, under a sub-path and a strict policy. */
async function openPage(t, prepare) {
  const host = await startHost(t, {
    "content-security-policy": "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'",
  });
  prepare?.(host);
  const page = await newPage(t);
  await page.goto(`${host.origin}/www/dist/index.html`);
  return page;
}

const shown = (page, text) => page.locator("#result", { hasText: text }).waitFor();

test("text typed before the model is there gets its result, and stays text", async (t) => {
  let release;
  const held = new Promise((resolve) => (release = resolve));
  const page = await openPage(t, (host) => rewrite(host, /\.safetensors$/, () => held));
  const text = "The <b>soup</b> was <img src=x> great";
  await page.fill("textarea", text);
  assert.ok(await page.isVisible("progress"));
  release();
  await page.waitForSelector("#result");
  assert.equal(await page.textContent("#marked"), text);
  assert.equal(await page.locator("#result b, #result img").count(), 0);
  assert.equal(await page.locator(".probability").count(), 3);
  assert.ok(await page.isHidden("progress"));
  assert.match(await page.textContent("#timing"), /on the CPU/);

  await page.fill("textarea", "");
  assert.ok(await page.isHidden("#result"));
});

test("each example shows its result, and the last change wins", async (t) => {
  const page = await openPage(t);
  for (const button of await page.locator("#examples button").all()) {
    await button.click();
    await shown(page, await page.inputValue("textarea"));
  }
  await page.fill("textarea", "A long and tiresome stay. ".repeat(200));
  await page.fill("textarea", "Short and sweet.");
  await shown(page, "Short and sweet.");
  assert.ok(await page.isHidden("#error"));
});

test("an input method's unfinished text is not judged", async (t) => {
  const page = await openPage(t);
  await page.waitForSelector("#loading", { state: "hidden" });
  await page.evaluate(() => {
    const { postMessage } = Worker.prototype;
    globalThis.sent = "";
    Worker.prototype.postMessage = function (...args) {
      globalThis.sent += JSON.stringify(args[0]);
      postMessage.apply(this, args);
    };
  });
  await page.focus("textarea");
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Input.imeSetComposition", { text: "henhao", selectionStart: 6, selectionEnd: 6 });
  await devtools.send("Input.insertText", { text: "很好" });
  await shown(page, "很好");
  assert.doesNotMatch(await page.evaluate(() => globalThis.sent), /henhao/);
});

test("a failed download says what to do", async (t) => {
  const page = await openPage(t, (host) => rewrite(host, /\.safetensors$/, (reply) => (reply.status = 404)));
  await page.waitForSelector("#error");
  assert.match(await page.textContent("#error"), /404.*reload/);
});
