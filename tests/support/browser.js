import assert from "node:assert/strict";
import { after } from "node:test";
import { chromium } from "playwright-core";
import { launchOptions } from "../../scripts/lib/chromium.js";
import { serve } from "../../scripts/lib/server.js";

export const WORKER = /worker-\w+\.js$/;

export const STRICT_POLICY = { "content-security-policy": "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'" };
export const LONG_LIVED = { "cache-control": "max-age=86400" };

// The software adapter on every machine, so that no test depends on the speed of a real GPU.
const browser = await chromium.launch(launchOptions("--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"));
after(() => browser.close());

/** A server of its own for this test. */
export async function startHost(t, headers, folder) {
  const host = await serve(headers, folder);
  t.after(() => host.close());
  return host;
}

/** A page with empty caches. The test fails if it throws an uncaught error. */
export async function newPage(t) {
  const context = await browser.newContext();
  const page = await context.newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  t.after(async () => {
    await context.close();
    assert.deepEqual(errors, []);
  });
  return page;
}

/** Opens an empty page, and imports the package there as `undertone`, without a bundler. */
export async function visit(page, host, packageHost = host) {
  await page.goto(host.origin);
  await page.evaluate(async (url) => (globalThis.undertone = await import(url)), `${packageHost.origin}/dist/index.js`);
}

export async function setUp(t, headers) {
  const [host, page] = await Promise.all([startHost(t, headers), newPage(t)]);
  await visit(page, host);
  return { host, page };
}

/** Loads, judges one text and disposes. Returns the result, or the error's `code` and `message`. */
export function firstAnswer(page, options = {}) {
  return page.evaluate(async (options) => {
    try {
      const model = await globalThis.undertone.load(options);
      const result = await model.sentiment("A fine day out.");
      model.dispose();
      return result;
    } catch ({ code, message }) {
      return { code, message };
    }
  }, options);
}

export const countRequests = (host, ending) => host.requests.filter(({ path }) => path.endsWith(ending)).length;

/** Changes the replies for the files whose path matches. */
export function rewrite(host, pattern, change) {
  host.rewrite = (url, reply) => (pattern.test(url.pathname) ? change(reply) : undefined);
}

/** Runs a patch in each worker, before its own script. */
export const patchWorkers = (host, patch) =>
  rewrite(host, WORKER, (reply) => (reply.body = `(${patch})();\n${reply.body}`));

/** Loads a model as `globalThis.model`. */
export const loadModel = (page, options = {}) =>
  page.evaluate(async (options) => void (globalThis.model = await globalThis.undertone.load(options)), options);

/** Changes one bit of a shipped model's copy in the Cache API. */
export function damageCached(page, name) {
  return page.evaluate(async (name) => {
    const cache = await caches.open("undertone");
    const key = (await cache.keys()).find(({ url }) => url.endsWith(name));
    const entry = await cache.match(key);
    const bytes = new Uint8Array(await entry.arrayBuffer());
    bytes[bytes.length >> 1] ^= 1;
    await cache.put(key, new Response(bytes, { headers: entry.headers }));
  }, name);
}

/** Ways for a download to go wrong: the `change` to its reply, and what the error then `says`. */
export const FAULTS = {
  "index.html with status 200": {
    change: (reply) => {
      reply.headers["content-type"] = "text/html";
      reply.body = "<!DOCTYPE html><title>App</title>";
    },
    says: /HTML page/,
  },
  "status 404": { change: (reply) => Object.assign(reply, { status: 404, body: "" }), says: /404/ },
  "a broken connection": { change: (reply) => (reply.cutAt = 100_000), says: /Could not load/ },
  "a file cut short": { change: (reply) => (reply.body = reply.body.subarray(0, -100_000)), says: /damaged|cut/ },
};
