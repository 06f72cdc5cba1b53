// Workers, alike in browsers and Node.

import { workerUrl } from "../loading/assets.js";
import { builtin, inNode } from "../node.js";
import type { Reply, Request } from "./messages.js";

export interface Thread {
  post(request: Request, transfer: Transferable[]): void;
  terminate(): void;
}

interface Listener {
  onReply: (reply: Reply) => void;
  onDeath: (cause: unknown) => void;
}

export async function spawnThread(listener: Listener): Promise<Thread> {
  return inNode ? spawnInNode(listener) : spawnInBrowser(listener);
}

export async function coreCount(): Promise<number> {
  return inNode ? (await builtin("os")).availableParallelism() : navigator.hardwareConcurrency || 1;
}

async function spawnInNode({ onReply, onDeath }: Listener): Promise<Thread> {
  const threads = await builtin("worker_threads");
  // Some flags that a worker would inherit, such as `--input-type`, keep it from starting.
  const worker = new threads.Worker(workerUrl(), { execArgv: [] });
  worker.on("error", onDeath);
  worker.on("exit", (status) => {
    onDeath(`its worker exited with status ${status}`);
  });
  // The worker keeps the process alive only while it owes a reply.
  worker.on("message", (reply: Reply) => {
    worker.unref();
    onReply(reply);
  });
  worker.unref();
  return {
    post(request, transfer) {
      worker.postMessage(request, transfer as ArrayBuffer[]);
      worker.ref();
    },
    terminate: () => void worker.terminate(),
  };
}

function spawnInBrowser({ onReply, onDeath }: Listener): Thread {
  const url = workerUrl();
  // A worker's script must be of the page's origin, but may import from another.
  const relay =
    url.origin === location.origin
      ? undefined
      : URL.createObjectURL(new Blob([`import ${JSON.stringify(url.href)};`], { type: "text/javascript" }));
  const worker = new Worker(relay ?? url, { type: "module" });
  worker.onmessage = ({ data }: MessageEvent<Reply>) => {
    onReply(data);
  };
  worker.onerror = (event) => {
    event.preventDefault();
    onDeath(event.message || "its worker could not start");
  };
  return {
    post(request, transfer) {
      worker.postMessage(request, transfer);
    },
    terminate() {
      worker.terminate();
      if (relay) URL.revokeObjectURL(relay);
    },
  };
}
