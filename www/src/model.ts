// The model that both views share.

import { batch, computed, signal } from "@preact/signals";
import { load, type LoadProgress, type Model } from "undertone";
import { Problem } from "./problem.js";

export const model = signal<Model | undefined>(undefined);
/** The user's own model file, while that is in use. */
export const modelFile = signal<File | undefined>(undefined);
export const modelName = computed(() => modelFile.value?.name);
export const loading = signal(false);
export const loadError = signal<unknown>(undefined);
/** While a file is analysed, the model must stay. */
export const modelInUse = signal(false);

const unfinished = signal<LoadProgress | undefined>(undefined);
const waitingCalls = signal(0);
/** The download that something waits for. One that fails reports no last progress, so that alone cannot tell. */
export const download = computed(() => (loading.value || waitingCalls.value > 0 ? unfinished.value : undefined));

function onProgress(progress: LoadProgress) {
  unfinished.value = progress.total > 0 && progress.loaded >= progress.total ? undefined : progress;
}

/** Shows the download of an add-on or a language pack that this call may need. */
export function withAddOn<Result>(call: Promise<Result>): Promise<Result> {
  waitingCalls.value++;
  return call.finally(() => {
    if (--waitingCalls.value === 0) unfinished.value = undefined;
  });
}

/** Opens a model file, or the built-in model. If that fails, the model before it stays. */
export async function openModel(file?: File) {
  if (loading.value || modelInUse.value) {
    loadError.value = new Problem("model-busy");
    return;
  }
  loading.value = true;
  loadError.value = undefined;
  try {
    const next = await load({ model: file, onProgress });
    const previous = model.value;
    batch(() => {
      model.value = next;
      loadError.value = undefined;
      modelFile.value = file;
    });
    previous?.dispose();
  } catch (error) {
    loadError.value = error;
  } finally {
    loading.value = false;
    unfinished.value = undefined;
  }
}
