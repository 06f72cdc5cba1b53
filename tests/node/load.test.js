import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { load } from "undertone";
import { serve } from "../../scripts/lib/server.js";
import { damage, MODEL_PATH, TEXTS } from "../support/fixtures.js";

const bytes = readFileSync(MODEL_PATH);

async function answer(options) {
  const model = await load(options);
  return model.sentiment(TEXTS).finally(model.dispose);
}

test("a model loads from a path, a URL, a Blob or bytes, which stay the caller's", async (t) => {
  const host = await serve();
  t.after(host.close);
  const expected = await answer();
  const view = Buffer.concat([Buffer.alloc(3), bytes]).subarray(3);
  const buffer = new Uint8Array(bytes).buffer;
  const locations = [
    path.relative(".", MODEL_PATH),
    pathToFileURL(MODEL_PATH),
    `${host.origin}/models/core.safetensors`,
  ];
  for (const model of [...locations, new Blob([bytes]), view, buffer])
    assert.deepEqual(await answer({ model }), expected);
  assert.deepEqual([view.byteLength, buffer.byteLength], [bytes.length, bytes.length]);
  assert.deepEqual(await answer({ workers: 0, backend: "cpu" }), expected);
});

test("each way that a load can fail has its code", async (t) => {
  const cases = {
    "a missing file": [{ model: "missing.safetensors" }, "download-failed"],
    "another kind of file": [{ model: "package.json" }, "not-a-model"],
    "no bytes": [{ model: new Uint8Array() }, "not-a-model"],
    "a changed byte": [{ model: damage(bytes) }, "damaged-model"],
    "half a file": [{ model: bytes.subarray(0, bytes.length >> 1), workers: 0 }, "damaged-model"],
    "a huge file": [{ model: new ArrayBuffer(2 ** 29 + 1) }, "model-too-large"],
    "a number as model": [{ model: 7 }, "invalid-option"],
    "negative workers": [{ workers: -1 }, "invalid-option"],
    "an unknown backend": [{ backend: "cuda" }, "invalid-option"],
    WebGPU: [{ backend: "webgpu" }, "backend-unavailable"],
    "an aborted signal": [{ signal: AbortSignal.abort() }, "aborted"],
  };
  for (const [name, [options, code]] of Object.entries(cases)) {
    await t.test(name, () => assert.rejects(load(options), { code }));
  }
});

test("progress never passes its total, also when the server compresses", async (t) => {
  const host = await serve({ "content-encoding": "gzip" });
  t.after(host.close);
  host.rewrite = (_, reply) => (reply.body = gzipSync(reply.body, { level: 1 }));
  const file = `${host.origin}/models/core.safetensors`;
  const steps = [];
  await answer({ model: file, onProgress: (step) => step.file === file && steps.push(step) });
  assert.ok(steps.length > 1 && steps.every(({ loaded, total }) => total === 0 || loaded <= total));
  assert.deepEqual(steps.at(-1), { file, loaded: bytes.length, total: bytes.length });
});

test("a load can be aborted while the server keeps it waiting", async (t) => {
  const host = await serve();
  t.after(host.close);
  const controller = new AbortController();
  host.rewrite = () => new Promise(() => controller.abort());
  await assert.rejects(load({ model: `${host.origin}/stalled`, signal: controller.signal }), { code: "aborted" });
});
