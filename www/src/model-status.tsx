// The model's download, its failures, and the choice of another.

import { useEffect, useRef } from "preact/hooks";
import { megabytes, words } from "./i18n/index.js";
import { download, loadError, loading, model, modelInUse, modelName, openModel } from "./model.js";
import { FileButton } from "./ui/fields.js";
import { ErrorNotice } from "./ui/notice.js";

export function ModelStatus() {
  const t = words.value.model;
  const { loaded = 0, total = 0 } = download.value ?? {};
  const action = loading.value ? t.loading : t.loadingAddOn;
  const [error, notice] = [loadError.value, useRef<HTMLDivElement>(null)];
  // The model is chosen at the foot of the page.
  useEffect(() => {
    notice.current?.scrollIntoView({ block: "nearest" });
  }, [error]);
  return (
    <>
      {(loading.value || download.value) && (
        <div class="card screen-only">
          <p id="loading-text" role="status">
            {action} {total > 0 && <span class="quiet">{t.size(megabytes(total))}</span>}
          </p>
          <progress aria-labelledby="loading-text" {...(total > 0 && { value: loaded, max: total })} />
        </div>
      )}
      {error !== undefined && (
        <div ref={notice}>
          <ErrorNotice error={error} retry={model.value ? undefined : () => void openModel()}>
            {model.value && <button onClick={() => (loadError.value = undefined)}>{t.keep}</button>}
          </ErrorNotice>
        </div>
      )}
    </>
  );
}

export function ModelChoice() {
  const t = words.value.model;
  const disabled = loading.value || modelInUse.value;
  return (
    <>
      <span id="model-name" class="quiet">
        {t.inUse(modelName.value ?? t.builtIn)}
      </span>
      <FileButton id="model-file" accept=".safetensors" disabled={disabled} onPick={(file) => void openModel(file)}>
        {t.open}
      </FileButton>
      {modelName.value !== undefined && (
        <button disabled={disabled} onClick={() => void openModel()}>
          {t.restore}
        </button>
      )}
    </>
  );
}
