// The model that both views share.

import { batch, signal } from "@preact/signals";
import { load, type LoadProgress, type Model } from "undertone";

export const model = signal<Model | undefined>(undefined);
/** The name of the user's own model file, while that is in use. */
export const modelName = signal<string | undefined>(undefined);
export const loading = signal(false);
export const loadError = signal<unknown>(undefined);
/** The download under way: of the model, or of an add-on on its first use. */
export const download = signal<LoadProgress | undefined>(undefined);
/** While a file is analysed, the model must stay. */
export const modelInUse = signal(false);

function onProgress(progress: LoadProgress) {
  download.value = progress.total > 0 && progress.loaded >= progress.total ? undefined : progress;
}

/** Opens a model file, or the built-in model. If that fails, the model before it stays. */
export async function openModel(file?: File) {
  if (loading.value || modelInUse.value) return;
  loading.value = true;
  loadError.value = undefined;
  try {
    const next = await load({ model: file, onProgress });
    const previous = model.value;
    batch(() => {
      model.value = next;
      modelName.value = file?.name;
    });
    previous?.dispose();
  } catch (error) {
    loadError.value = error;
  } finally {
    loading.value = false;
    download.value = undefined;
  }
}
