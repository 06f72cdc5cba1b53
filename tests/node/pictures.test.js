import assert from "node:assert/strict";
import { openAsBlob, writeFileSync } from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { load } from "undertone";
import { assertVerdict, TEXTS, temporaryFolder } from "../support/fixtures.js";
import { watchMemories } from "../support/patches.js";
import {
  assertSamePicture,
  BAD_PICTURES,
  CAPTION,
  MIRRORED_SCENE,
  overlap,
  PICTURES,
  SCENE,
} from "../support/pictures/index.js";

const model = await load();
after(model.dispose);

const post = (image) => ({ text: CAPTION, image });
const scene = await model.sentiment(post(SCENE));

test("a result has regions inside its picture, heaviest first", async () => {
  assertVerdict(scene);
  const weights = scene.regions.map(({ weight }) => weight);
  assert.ok(Math.abs(weights.reduce((sum, weight) => sum + weight) - 1) < 1e-3);
  assert.deepEqual(
    weights,
    weights.toSorted((a, b) => b - a),
  );
  for (const { x, y, width, height } of scene.regions)
    assert.ok(x >= 0 && y >= 0 && x + width <= 640 && y + height <= 480);
  assert.ok(overlap(await model.sentiment(post(MIRRORED_SCENE)), scene) < 0.6);
  assert.equal((await model.sentiment(CAPTION)).regions, undefined);
});

test("each target of a post has its own regions", async () => {
  const { aspects } = await model.aspects({ ...post(SCENE), aspects: ["Holiday", "lake"] });
  assert.deepEqual(
    aspects.map(({ regions }) => overlap({ regions }, scene)),
    [1, 1],
  );
});

for (const { name, bytes, shows } of PICTURES.filter(({ shows }) => shows)) {
  test(`${name} is read as what it shows`, async () => {
    assertSamePicture(...(await model.sentiment([post(bytes), post(shows)])), name);
  });
}

for (const workers of [0, 1]) {
  test(`with ${workers} workers, bytes come in any form and stay the caller's`, async (t) => {
    const own = await load({ workers });
    t.after(own.dispose);
    const file = path.join(temporaryFolder(t), "scene.png");
    writeFileSync(file, SCENE);
    const whole = new Uint8Array(SCENE);
    const view = Buffer.concat([Buffer.alloc(3), SCENE, Buffer.alloc(3)]).subarray(3, -3);
    const forms = [whole, whole.buffer, view, new Blob([SCENE]), new File([SCENE], "a.png"), await openAsBlob(file)];
    assert.deepEqual(
      await own.sentiment(forms.map(post)),
      forms.map(() => scene),
    );
    assert.ok(SCENE.equals(whole) && SCENE.equals(view));
  });
}

test("a bad picture fails its post alone, by name", async () => {
  const bad = [
    ...BAD_PICTURES,
    { name: "a path", bytes: "scene.png", code: "invalid-input" },
    { name: "an object", bytes: { width: 1, height: 1 }, code: "invalid-input" },
  ];
  const results = await model.sentiment([...bad.map(({ bytes }) => post(bytes)), post(SCENE), TEXTS[0]]);
  for (const [index, { name, code }] of bad.entries()) assert.equal(results[index].error?.code, code, name);
  assert.deepEqual(results.slice(-2), [scene, await model.sentiment(TEXTS[0])]);
  await assert.rejects(model.sentiment(post(BAD_PICTURES.at(-1).bytes)), { message: /11000 × 11000.*120000000/ });
});

test("a batch reads each picture only when its turn comes", async () => {
  let read = 0;
  const image = Object.assign(new Blob([SCENE]), { arrayBuffer: () => (read++, new Blob([SCENE]).arrayBuffer()) });
  const controller = new AbortController();
  const options = { signal: controller.signal, onResult: () => controller.abort() };
  await assert.rejects(model.sentiment(Array(5000).fill(post(image)), options), { code: "aborted" });
  assert.ok(read > 0 && read < 20, `${read} were read`);
});

test("a trap in the decoder fails only that post, and spares the engine", async (t) => {
  const { instantiate } = WebAssembly;
  t.after(() => (WebAssembly.instantiate = instantiate));
  let calls = 0;
  WebAssembly.instantiate = async (module, imports) => {
    const instance = await instantiate(module, imports);
    const { exports } = instance;
    const decode = (...args) => {
      if (++calls === 2) throw new WebAssembly.RuntimeError("unreachable");
      return exports.decode(...args);
    };
    return exports.decode ? Object.defineProperty(instance, "exports", { value: { ...exports, decode } }) : instance;
  };
  watchMemories();
  const own = await load({ workers: 0 });
  t.after(own.dispose);
  const [before, trapped, later] = await own.sentiment(Array(3).fill(post(SCENE)));
  assert.deepEqual([before, trapped.error.code, later], [scene, "invalid-image", scene]);
  assert.equal(globalThis.memories.length, 3, "one engine and two decoders");
});
