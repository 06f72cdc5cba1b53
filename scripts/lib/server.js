// A static host for the tests and the benchmark. Like most, it sends neither COOP nor COEP.

import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import path from "node:path";
import { inRoot } from "./shell.js";

const TYPES = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".json": "application/json",
  ".mjs": "text/javascript",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

/**
 * Serves the checkout, or another folder, on a free port of the loopback address; `/` is an empty page.
 *
 * `host.rewrite(url, reply, request)` may change a reply's `status`, `headers` and `body`, or set `cutAt` to break the
 * connection after that many bytes. `host.requests` lists `{ path, status }` for each request.
 */
export async function serve(headers = {}, folder = inRoot()) {
  const server = createServer(async (request, response) => {
    const url = new URL(request.url, host.origin);
    const reply = await read(folder, url.pathname);
    Object.assign(reply.headers, headers);
    await host.rewrite?.(url, reply, request);
    host.requests.push({ path: url.pathname, status: reply.status });
    response.writeHead(reply.status, { "content-length": Buffer.byteLength(reply.body), ...reply.headers });
    if (reply.cutAt === undefined) response.end(reply.body);
    else response.write(reply.body.subarray(0, reply.cutAt), () => response.destroy());
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const host = {
    origin: `http://127.0.0.1:${server.address().port}`,
    requests: [],
    rewrite: undefined,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
  return host;
}

async function read(folder, pathname) {
  if (pathname === "/") return { status: 200, headers: { "content-type": "text/html" }, body: "<!doctype html>" };
  try {
    const type = TYPES[path.extname(pathname)] ?? "application/octet-stream";
    return { status: 200, headers: { "content-type": type }, body: await readFile(path.join(folder, pathname)) };
  } catch {
    return { status: 404, headers: {}, body: "" };
  }
}
