// "Measure this device", at the foot of the page.

import { useState } from "preact/hooks";
import { words } from "../i18n/index.js";
import { loading, modelFile, modelInUse } from "../model.js";
import { ErrorNotice } from "../ui/notice.js";
import { useAnswer } from "../ui/use-answer.js";
import { measure } from "./measure.js";

export function MeasurePanel() {
  const t = words.value.measure;
  const [run, setRun] = useState<object>();
  const { result, error, stale } = useAnswer(run && ((signal) => measure(modelFile.value, signal)), [run]);
  return (
    <details id="measure">
      <summary>{t.title}</summary>
      <div class="stack">
        <p class="quiet">{t.hint}</p>
        <div class="actions">
          <button
            disabled={!stale && (loading.value || modelInUse.value)}
            onClick={() => {
              setRun(stale ? undefined : {});
            }}
          >
            {stale ? words.value.run.cancel : t.start}
          </button>
          {result && !stale && "clipboard" in navigator && (
            <button onClick={() => void navigator.clipboard.writeText(result)}>{t.copy}</button>
          )}
        </div>
        {stale ? <progress aria-label={t.title} /> : result && <output lang="en">{result}</output>}
        <ErrorNotice error={error} />
      </div>
    </details>
  );
}
