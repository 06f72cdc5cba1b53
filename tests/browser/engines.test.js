// Other engines give the answers of Chromium with relaxed SIMD.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setUp } from "../support/browser.js";
import { evaluateInFirefox } from "../support/firefox.js";
import { assertNear, COMMENT, TEXTS } from "../support/fixtures.js";
import { hideRelaxedSimd } from "../support/patches.js";
import { assertSamePicture, CAPTION, PICTURES } from "../support/pictures/index.js";

const INPUT = {
  texts: TEXTS,
  comment: COMMENT,
  text: CAPTION,
  files: PICTURES.map(({ bytes }) => bytes.toString("base64")),
};

async function survey({ texts, comment, text, files }) {
  const model = await globalThis.undertone.load({ backend: "cpu" });
  const posts = files.map((file) => ({ text, image: Uint8Array.from(atob(file), (byte) => byte.charCodeAt(0)) }));
  const verbs = [await model.sentiment(texts), await model.aspects(texts), await model.sarcasm([comment, ...texts])];
  return { verbs, pictures: await model.sentiment(posts) };
}

function assertAgree(actual, expected) {
  assertNear(actual.verbs, expected.verbs);
  for (const [index, { name }] of PICTURES.entries())
    assertSamePicture(actual.pictures[index], expected.pictures[index], name);
}

test("other engines give Chromium's labels", async (t) => {
  const { host, page } = await setUp(t);
  const builds = () => host.requests.flatMap(({ path }) => /(\w+)-\w+\.wasm$/.exec(path)?.[1] ?? []);
  const expected = await page.evaluate(survey, INPUT);
  assert.deepEqual(builds(), ["relaxed"]);

  await t.test("the plain SIMD build, which is fetched only without relaxed SIMD", async () => {
    await page.evaluate(hideRelaxedSimd);
    assertAgree(await page.evaluate(survey, INPUT), expected);
    assert.deepEqual(builds(), ["relaxed", "plain"]);
  });

  await t.test("Firefox", async (t) => assertAgree(await evaluateInFirefox(t, survey, INPUT), expected));
});
