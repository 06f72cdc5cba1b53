import { aborted, UndertoneError } from "./errors.js";
import { Launcher } from "./launcher.js";
import { createModel } from "./model.js";
import { checkLoadOptions } from "./options.js";
import { Pool } from "./pool.js";
import { openModel } from "./source.js";
import { coreCount } from "./thread.js";
import type { LoadOptions, Model } from "./types.js";
import { loadWasm } from "./wasm.js";

/** Each worker holds its own copy of the model, so the default stops short of a large machine's core count. */
const DEFAULT_MAX_WORKERS = 4;

/** Loads a model: the package's own, unless `options.model` names another. */
export async function load(options: LoadOptions = {}): Promise<Model> {
  checkLoadOptions(options);
  const { model, backend, workers, onProgress, signal } = options;
  if (backend === "webgpu") throw new UndertoneError("backend-unavailable", "This release has no WebGPU backend.");
  if (signal?.aborted) throw aborted(signal);

  // Ends whatever is still under way when the caller aborts or one part fails.
  const work = new AbortController();
  const wasm = loadWasm(work.signal);
  const launcher = new Launcher(wasm, workers !== 0);
  const opening = openModel(model, (bytes) => launcher.launch(bytes), { onProgress, signal: work.signal });
  try {
    const [{ runner, info, bytes }, cores] = await untilAborted(Promise.all([opening, coreCount(), wasm]), signal);
    const size = launcher.inWorkers ? (workers ?? Math.min(cores, DEFAULT_MAX_WORKERS)) : 1;
    return createModel(info, new Pool(launcher, bytes, runner, size));
  } catch (error) {
    work.abort();
    launcher.close();
    void opening.then(
      ({ runner }) => {
        runner.close();
      },
      () => undefined,
    );
    throw error;
  }
}

function untilAborted<T>(work: Promise<T>, signal?: AbortSignal): Promise<T> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const abort = () => {
      reject(aborted(signal));
    };
    signal.addEventListener("abort", abort);
    void work.then(resolve, reject).finally(() => {
      signal.removeEventListener("abort", abort);
    });
  });
}
