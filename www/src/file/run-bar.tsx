// How far the analysis is, and what can be done with it.

import { useEffect, useRef, useState } from "preact/hooks";
import { count, duration, words } from "../i18n/index.js";
import { loading, model } from "../model.js";
import { ErrorNotice } from "../ui/notice.js";
import type { Run } from "./run.js";

export function RunBar({ run, fileName }: { run: Run; fileName: string }) {
  const t = words.value.run;
  const { done = 0, total = 0, share = 0 } = run.progress.value ?? {};
  const state = run.running.value ? "running" : share === 1 ? "finished" : "stopped";
  const left = run.secondsLeft.value;
  const sameModel = model.value === run.model;
  const [exporting, setExporting] = useState<{ busy?: boolean; error?: unknown }>({});
  // The button that had the focus is gone.
  const status = useRef<HTMLHeadingElement>(null);
  useEffect(() => status.current?.focus(), [run]);

  function save(format: "csv" | "xlsx") {
    setExporting({ busy: true });
    download(run, format, fileName).then(
      () => {
        setExporting({});
      },
      (error: unknown) => {
        setExporting({ error });
      },
    );
  }
  const detail = {
    running: left === undefined ? t.estimating : t.left(duration(left)),
    finished: t.took(duration(run.seconds.value), words.value.try.backends[run.model.backend]),
    stopped: sameModel ? t.kept : t.otherModel,
  }[state];
  return (
    <section id="run" class="card stack screen-only" data-state={state} aria-labelledby="run-state">
      <div class="heading">
        <div>
          <h2 id="run-state" ref={status} tabIndex={-1} aria-live="polite">
            {t.states[state]}
          </h2>
          <small id="run-progress">
            {t.progress(count(done), count(total))} · {detail}
          </small>
        </div>
        <div class="actions">
          {state !== "finished" && sameModel && (
            <button
              id="toggle"
              disabled={loading.value}
              onClick={() => {
                if (state === "running") run.cancel();
                else void run.resume();
              }}
            >
              {state === "running" ? t.cancel : t.resume}
            </button>
          )}
          {(["xlsx", "csv"] as const).map((format) => (
            <button
              key={format}
              id={`export-${format}`}
              disabled={done === 0 || exporting.busy}
              onClick={() => {
                save(format);
              }}
            >
              {t.export[format]}
            </button>
          ))}
          <button
            disabled={done === 0}
            onClick={() => {
              print();
            }}
          >
            {t.print}
          </button>
        </div>
      </div>
      {state !== "finished" && <progress aria-labelledby="run-state" value={share} max={1} />}
      {exporting.busy && <small role="status">{t.exporting}</small>}
      <ErrorNotice error={run.error.value ?? exporting.error} />
    </section>
  );
}

async function download(run: Run, format: "csv" | "xlsx", fileName: string) {
  const { export: exportWords, labels } = words.value;
  const done = run.progress.value?.done ?? 0;
  const blob = await run.store.call("export", format, { ...exportWords, labels: new Map(Object.entries(labels)) });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(blob);
  link.download = `${fileName.replace(/\.\w+$/, "")}-undertone.${format}`;
  link.click();
  run.exported = done;
  // Some browsers read the blob only once the user has chosen a folder.
  setTimeout(() => {
    URL.revokeObjectURL(link.href);
  }, 600_000);
}
