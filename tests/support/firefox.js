// Playwright drives only its own patched Firefox. So the system's opens a page, which posts its result back.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { json } from "node:stream/consumers";
import { findFirefox } from "../../scripts/lib/firefox.js";
import { serve } from "../../scripts/lib/server.js";
import { temporaryFolder } from "./fixtures.js";

/** Firefox calls its maker's services as it starts. With the test's server as its only proxy, those calls end there. */
function preferences({ hostname, port }) {
  const values = {
    "network.proxy.type": 1,
    "network.proxy.http": hostname,
    "network.proxy.http_port": Number(port),
    "network.proxy.ssl": hostname,
    "network.proxy.ssl_port": Number(port),
    "network.proxy.allow_bypass": false,
    "network.proxy.failover_direct": false,
    "network.captive-portal-service.enabled": false,
    "network.connectivity-service.enabled": false,
    "network.trr.mode": 5,
  };
  return Object.entries(values)
    .map((pair) => `user_pref(${JSON.stringify(pair).slice(1, -1)});\n`)
    .join("");
}

/** Like Playwright's `evaluate`, in a page that has the package as `undertone`. Both ways, values travel as JSON. */
export async function evaluateInFirefox(t, body, argument) {
  const host = await serve();
  t.after(host.close);
  const page = `<!doctype html><meta charset="utf-8"><script type="module">
    const run = async () => ((globalThis.undertone = await import("/dist/index.js")), (${body})(${JSON.stringify(argument)}));
    const outcome = await run().then((value) => ({ value }), (error) => ({ error: String(error) }));
    fetch("/outcome", { method: "POST", body: JSON.stringify(outcome) });
  </script>`;
  const posted = new Promise((resolve) => {
    host.rewrite = async ({ pathname }, reply, request) => {
      if (pathname === "/") reply.body = page;
      if (pathname === "/outcome") resolve(await json(request));
    };
  });

  const profile = temporaryFolder(t);
  writeFileSync(path.join(profile, "user.js"), preferences(new URL(host.origin)));
  const firefox = spawn(findFirefox(), ["--headless", "--no-remote", "--profile", profile, host.origin], {
    stdio: "ignore",
  });
  const ended = once(firefox, "exit").then(([status]) => ({ error: `Firefox ended with status ${status}` }));
  const { value, error } = await Promise.race([posted, ended]);
  firefox.kill();
  await ended;
  if (error) throw new Error(error);
  return value;
}
