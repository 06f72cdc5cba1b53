import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { load } from "undertone";
import { COMMAND } from "../../scripts/lib/rust.js";
import { output } from "../../scripts/lib/shell.js";
import { loadModel, rewrite, setUp, startHost, STRICT_POLICY } from "../support/browser.js";
import { temporaryFolder } from "../support/fixtures.js";
import {
  assertSamePicture,
  BAD_PICTURES,
  CAPTION,
  largePhoto,
  PHOTO_SIZE,
  PICTURES,
  SCENE,
} from "../support/pictures/index.js";

/** Judges files, each at `/pictures/INDEX`, as blobs. */
function inBrowser({ host, page }, files) {
  host.rewrite = ({ pathname }, reply) => {
    if (pathname.startsWith("/pictures/"))
      Object.assign(reply, { status: 200, body: files[path.basename(pathname)].bytes });
  };
  return page.evaluate(
    async ([text, count]) => {
      const post = async (_, index) => ({ text, image: await (await fetch(`/pictures/${index}`)).blob() });
      return globalThis.model.sentiment(await Promise.all(Array.from({ length: count }, post)));
    },
    [CAPTION, files.length],
  );
}

async function inNode(files) {
  const model = await load();
  return model.sentiment(files.map(({ bytes }) => ({ text: CAPTION, image: bytes }))).finally(model.dispose);
}

function inCommand(folder, files) {
  for (const { name, bytes } of files) writeFileSync(path.join(folder, name), bytes);
  const rows = path.join(folder, "rows.jsonl");
  writeFileSync(rows, files.map(({ name }) => JSON.stringify({ text: CAPTION, image: name })).join("\n"));
  const printed = output(COMMAND, ["sentiment", rows], { stdio: ["ignore", "pipe", "inherit"] });
  assert.ok(printed, `${COMMAND} failed`);
  return printed.split("\n").map((line) => JSON.parse(line));
}

test("under a strict policy, the browser reads every kind of file as Node and the command do", async (t) => {
  const files = [...PICTURES, { name: "photo.jpg", bytes: await largePhoto() }];
  const site = await setUp(t, STRICT_POLICY);
  await loadModel(site.page);
  // A worker has its own, so this shows that the page decodes nothing.
  await site.page.evaluate(() => delete globalThis.createImageBitmap);
  const [browser, node] = await Promise.all([inBrowser(site, files), inNode(files)]);
  const command = inCommand(temporaryFolder(t), files);
  for (const [index, { name }] of files.entries()) {
    await t.test(name, () => {
      assertSamePicture(browser[index], node[index], "browser and Node");
      assertSamePicture(browser[index], command[index], "browser and command");
      assertSamePicture(node[index], command[index], "Node and command");
    });
  }
  assertSamePicture(browser.at(-1), browser[0], "the photo and its scene", [PHOTO_SIZE[0] / 640, PHOTO_SIZE[1] / 480]);
});

test("a bad file fails its post alone, by name", async (t) => {
  const site = await setUp(t);
  await loadModel(site.page);
  const results = await inBrowser(site, [...BAD_PICTURES, { bytes: SCENE }]);
  for (const [index, { name, code }] of BAD_PICTURES.entries()) assert.equal(results[index].error?.code, code, name);
  assert.ok(results.at(-1).regions);
});

/** A page with a model, `bytes` of the scene, and helpers. Another origin serves the scene too, without CORS. */
async function studio(t, workers) {
  const [{ host, page }, other] = await Promise.all([setUp(t), startHost(t)]);
  for (const server of [host, other])
    rewrite(server, /scene\.png$/, (reply) => Object.assign(reply, { status: 200, body: SCENE }));
  await loadModel(page, { workers });
  await page.evaluate(
    async ([text, origin]) => {
      const picture = async (src) => {
        const image = Object.assign(new Image(), { src });
        await image.decode();
        return image;
      };
      const paint = (canvas, source) => (canvas.getContext("2d").drawImage(source, 0, 0), canvas);
      const canvas = (width, height) => Object.assign(document.createElement("canvas"), { width, height });
      const judge = (images) => globalThis.model.sentiment(images.map((image) => ({ text, image })));
      const [own, foreign] = await Promise.all(["", origin].map((origin) => picture(`${origin}/scene.png`)));
      const bytes = new Uint8Array(await (await fetch("/scene.png")).arrayBuffer());
      globalThis.studio = { own, foreign, bytes, paint, canvas, judge };
    },
    [CAPTION, other.origin],
  );
  return page;
}

for (const workers of [0, 1]) {
  test(`with ${workers} workers, a picture comes in any form, and stays the caller's`, async (t) => {
    const page = await studio(t, workers);
    const { results, sizes } = await page.evaluate(async () => {
      const { own, bytes, paint, canvas, judge } = globalThis.studio;
      const drawn = paint(canvas(640, 480), own);
      const pixels = drawn.getContext("2d").getImageData(0, 0, 640, 480);
      const [bitmap, frame] = [await createImageBitmap(own), new VideoFrame(drawn, { timestamp: 0 })];
      const encoded = [bytes, bytes.buffer, new File([bytes], "scene.png")];
      const call = judge([...encoded, own, drawn, paint(new OffscreenCanvas(640, 480), own), pixels, bitmap, frame]);
      // As a loop over frames would.
      drawn.getContext("2d").reset();
      frame.close();
      return { results: await call, sizes: [bytes.length, pixels.data.length, bitmap.width] };
    });
    assert.ok(results[0].regions);
    assert.deepEqual(results, Array(9).fill(results[0]));
    assert.deepEqual(sizes, [SCENE.length, 640 * 480 * 4, 640]);
  });

  test(`with ${workers} workers, what cannot be drawn fails its post alone, by name`, async (t) => {
    const page = await studio(t, workers);
    const [good, ...bad] = await page.evaluate(async () => {
      const { own, foreign, paint, canvas, judge } = globalThis.studio;
      const closed = await createImageBitmap(own);
      closed.close();
      const tainted = [foreign, paint(canvas(640, 480), foreign)];
      return judge([own, ...tainted, new Image(), document.createElement("video"), canvas(0, 0), closed, "scene.png"]);
    });
    assert.ok(good.regions);
    assert.deepEqual(
      bad.map(({ error }) => error.code),
      [...Array(6).fill("invalid-image"), "invalid-input"],
    );
    for (const { error } of bad.slice(0, 2)) assert.match(error.message, /tainted/);
  });
}
