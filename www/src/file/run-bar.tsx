// How far the analysis is, and what can be done with its results.

import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { count, duration, words } from "../i18n/index.js";
import { loading, model } from "../model.js";
import { ErrorNotice } from "../ui/notice.js";
import { download, type Format } from "./download.js";
import type { Results } from "./results.js";
import type { Run } from "./run.js";

interface Props {
  results: Results;
  /** A saved report has none. */
  run: Run | undefined;
  fileName: string;
}

export function RunBar({ results, run, fileName }: Props) {
  const t = words.value.run;
  const { done = 0, total = 0, share = 0 } = results.progress.value ?? {};
  const state = run?.running.value ? "running" : done === total && share === 1 ? "finished" : "stopped";
  const [writing, setWriting] = useState<{ busy?: boolean; error?: unknown }>({});
  const canToggle = run !== undefined && state !== "finished" && model.value === run.model;
  // At the start and at the end, the button that had the focus is gone.
  const status = useRef<HTMLHeadingElement>(null);
  useEffect(() => status.current?.focus(), [results]);
  useLayoutEffect(() => {
    if (document.activeElement === document.body) status.current?.focus({ preventScroll: true });
  }, [canToggle]);

  function write(format: Format) {
    if (writing.busy) return;
    setWriting({ busy: true });
    download(results, format, fileName).then(
      () => {
        setWriting({});
      },
      (error: unknown) => {
        setWriting({ error });
      },
    );
  }
  const formats: Format[] = run ? ["xlsx", "csv", "json"] : ["json"];
  if (results.lessons.length > 0) formats.push("taught");
  return (
    <section id="run" class="card stack screen-only" data-state={state} aria-labelledby="run-state">
      <div class="heading">
        <div>
          <h2 id="run-state" ref={status} tabIndex={-1} aria-live="polite">
            {t.states[state]}
          </h2>
          <small id="run-progress">
            {t.progress(count(done), count(total))}
            {run && ` · ${detailOf(run, state)}`}
          </small>
        </div>
        <div class="actions">
          {canToggle && (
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
          {formats.map((format) => (
            <button
              key={format}
              id={`export-${format}`}
              disabled={done === 0}
              aria-disabled={writing.busy}
              onClick={() => {
                write(format);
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
      {run && state !== "finished" && <progress aria-labelledby="run-state" value={share} max={1} />}
      {writing.busy && <small role="status">{t.exporting}</small>}
      <ErrorNotice error={results.error.value ?? writing.error} />
    </section>
  );
}

function detailOf(run: Run, state: "running" | "finished" | "stopped"): string {
  const t = words.value.run;
  const left = run.secondsLeft.value;
  return {
    running: left === undefined ? t.estimating : t.left(duration(left)),
    finished: t.took(duration(run.seconds.value), words.value.try.backends[run.model.backend]),
    stopped: model.value === run.model ? t.kept : t.otherModel,
  }[state];
}
