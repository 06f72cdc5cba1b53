// Keeps the page's own files for use offline. A new release takes over once the old one's tabs are closed.

export {};

/** Set by the build. */
declare const BUILD: { version: string; files: string[] };

// The DOM's types and a worker's cannot be loaded together, so the few that are needed are spelt out.
interface WorkerEvent {
  request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}
declare const self: {
  registration: { scope: string };
  clients: { claim(): Promise<void> };
  addEventListener(type: "install" | "activate" | "fetch", listener: (event: WorkerEvent) => void): void;
};

const { version, files } = BUILD;
const { scope } = self.registration;
/** With the scope, since one origin may hold several copies of the page. */
const PREFIX = `undertone-page ${scope} `;
const CACHE = PREFIX + version;
const PAGE = new URL("index.html", scope).href;
const URLS = new Set(files.map((file) => new URL(file, scope).href));
const PATIENCE_MS = 4000;

async function install() {
  const cache = await caches.open(CACHE);
  for (const url of URLS) {
    // The page's name, unlike the others, holds no hash.
    const response = await fetch(url, { cache: url === PAGE ? "no-cache" : "default" });
    const isHtml = response.headers.get("content-type")?.startsWith("text/html") ?? false;
    if (!response.ok || isHtml !== (url === PAGE)) throw new Error(`The server did not send ${url}.`);
    // A copy, since a browser refuses to navigate to a response that was redirected.
    await cache.put(url, new Response(response.body, response));
  }
}

async function activate() {
  const outdated = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all([...outdated.map((name) => caches.delete(name)), self.clients.claim()]);
}

const kept = (url: string) => caches.match(url, { cacheName: CACHE, ignoreVary: true }).catch(() => undefined);

/** The server's page if it comes in time, so that a new release shows at once. */
async function page(request: Request): Promise<Response> {
  const fresh = fetch(request);
  const late = new Promise<undefined>((resolve) => setTimeout(resolve, PATIENCE_MS));
  const response = await Promise.race([fresh.catch(() => undefined), late]);
  return response && response.status < 500 ? response : ((await kept(PAGE)) ?? fresh);
}

self.addEventListener("install", (event) => {
  event.waitUntil(install());
});
self.addEventListener("activate", (event) => {
  event.waitUntil(activate());
});
self.addEventListener("fetch", (event) => {
  const { request } = event;
  const url = request.url.replace(/[?#].*/, "");
  if (url === scope || url === PAGE) event.respondWith(page(request));
  else if (URLS.has(url)) event.respondWith(kept(url).then((response) => response ?? fetch(request)));
});
