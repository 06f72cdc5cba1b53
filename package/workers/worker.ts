// The worker's entry: a `LocalRunner` behind messages.

import type { UndertoneError } from "../errors.js";
import { builtin, inNode } from "../node.js";
import { LocalRunner } from "./local-runner.js";
import type { Reply, Request } from "./messages.js";

/** What a worker's global scope and Node's `parentPort` have in common. */
interface Port {
  onmessage: (event: { data: Request }) => void;
  postMessage(reply: Reply, transfer?: ArrayBuffer[]): void;
}

const runner = new LocalRunner();

async function answer(port: Port, request: Request) {
  try {
    if ("run" in request) {
      port.postMessage({ value: await runner.run(request.run) });
    } else if ("open" in request) {
      port.postMessage({ value: await runner.open(request.open, request.backend) }, [request.open.buffer]);
    } else {
      await ("attach" in request ? runner.attach(request.attach) : runner.start(request.start));
      port.postMessage({ value: undefined });
    }
  } catch (thrown) {
    const { code, message } = thrown as UndertoneError;
    port.postMessage({ error: { code, message } });
  }
}

function serve(scope: unknown) {
  const port = scope as Port;
  port.onmessage = ({ data }) => void answer(port, data);
}

if (inNode) {
  void builtin("worker_threads").then(({ parentPort }) => {
    serve(parentPort);
  });
} else {
  serve(self);
  // Neither of these reaches the page by itself, which would wait for ever.
  self.onmessageerror = () => {
    reportError(new Error("a message could not be read"));
  };
  self.onunhandledrejection = ({ reason }) => {
    reportError(reason);
  };
}
