import { untilAborted } from "../abort.js";
import { AutoScheduler } from "../backends/auto.js";
import { requireAdapter } from "../backends/gpu-adapter.js";
import { aborted } from "../errors.js";
import { AddOns } from "../loading/add-ons.js";
import { openModel } from "../loading/open-model.js";
import { loadEngine } from "../loading/wasm.js";
import { Pool } from "../scheduling/pool.js";
import type { LoadOptions, Model } from "../types.js";
import { Launcher } from "../workers/launcher.js";
import { coreCount } from "../workers/thread.js";
import { createModel } from "./model.js";
import { checkLoadOptions } from "./options.js";

/** Each worker holds its own copy of the model, so the default stops short of a large machine's core count. */
const DEFAULT_MAX_WORKERS = 4;

/** Loads a model: the package's own, unless `options.model` names another. */
export async function load(options: LoadOptions = {}): Promise<Model> {
  checkLoadOptions(options);
  const { languages, onProgress, signal } = options;
  const { info, scheduler } = await start(options);
  const addOns = new AddOns(info, scheduler, onProgress);
  const model = createModel(scheduler, addOns);
  try {
    if (languages) await untilAborted(addOns.fetchOnly(languages), signal);
    return model;
  } catch (error) {
    model.dispose();
    throw error;
  }
}

/** Opens the model's file in a first runner. */
async function start({ model, backend = "auto", workers, onProgress, signal }: LoadOptions) {
  if (signal?.aborted) throw aborted(signal);
  // Before anything is downloaded for it.
  if (backend === "webgpu") await untilAborted(requireAdapter(), signal);

  // Ends whatever is still under way when the caller aborts or one part fails.
  const work = new AbortController();
  const wasm = loadEngine(work.signal);
  const launcher = new Launcher(wasm, backend === "auto" ? "cpu" : backend, workers !== 0);
  const opening = openModel(model, (bytes) => launcher.launch(bytes), { onProgress, signal: work.signal });
  try {
    const [{ runner, info, bytes }, cores] = await untilAborted(Promise.all([opening, coreCount(), wasm]), signal);
    // A second worker would only share the same GPU.
    const maxWorkers = launcher.inWorkers && backend !== "webgpu" ? workers : 1;
    const size = maxWorkers ?? Math.min(cores, DEFAULT_MAX_WORKERS);
    const pool = new Pool(launcher, bytes, [runner], size);
    const [verb] = info.tasks;
    // Without a worker to spare, trying the GPU would hold up the caller's own work.
    if (backend !== "auto" || maxWorkers === 1 || !verb) return { info, scheduler: pool };
    return { info, scheduler: new AutoScheduler(pool, verb, { cores, cpuWorkers: size, maxWorkers }) };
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
