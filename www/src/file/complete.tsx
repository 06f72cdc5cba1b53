// The offer to fill in a column of labels, and how that is going.

import { useState } from "preact/hooks";
import { count, labelName, percent, words } from "../i18n/index.js";
import { loading, model, modelInUse } from "../model.js";
import type { TableInfo } from "../table/reader-types.js";
import { Select } from "../ui/fields.js";
import { ErrorNotice, Notice } from "../ui/notice.js";
import { useAnswer } from "../ui/use-answer.js";
import { columnNames } from "./columns.js";
import type { Completion } from "./completion.js";
import { offer } from "./download.js";
import type { Session } from "./session.js";

/** Below this expected accuracy, the user is told what would help. */
const DOUBTFUL = 0.7;

export function Complete({ session, table }: { session: Session; table: TableInfo }) {
  const t = words.value.completion;
  const [current, columns, completion] = [model.value, session.columns.value, session.completion.value];
  const [chosen, choose] = useState<number>();
  const inputs = [table, columns.text, columns.titles];
  const { result: offered = [] } = useAnswer(() => session.store.call("labelColumns", columns), inputs);
  const column = offered.find((each) => each.column === chosen) ?? offered[0];
  if (!column || (!completion && current?.tasks.includes("classify") === false)) return null;
  const names = columnNames(table);
  return (
    <section id="complete" class="card stack screen-only" aria-labelledby="complete-title">
      <h2 id="complete-title">{t.title}</h2>
      <div class="fields">
        <Select
          id="label-column"
          label={t.column}
          value={column.column}
          options={offered.map((each) => [each.column, names[each.column] ?? ""])}
          onChange={choose}
        />
        <button
          id="fill"
          disabled={!current || loading.value || modelInUse.value || session.waiting.value > 0}
          onClick={() => {
            if (current) session.complete(current, column);
          }}
        >
          {t.start}
        </button>
      </div>
      <small>{t.rows(count(column.filled), count(column.empty))}</small>
      {completion && <Outcome completion={completion} fileName={session.file.name} />}
    </section>
  );
}

function Outcome({ completion, fileName }: { completion: Completion; fileName: string }) {
  const { completion: t, run } = words.value;
  const [taught, counts, running] = [completion.taught.value, completion.counts.value, completion.running.value];
  const { filled, empty } = completion.column;
  const save = (format: "xlsx" | "csv" | "taught") => () => {
    completion.write(format).then(
      (blob) => {
        offer(blob, format, fileName);
      },
      (error: unknown) => (completion.error.value = error),
    );
  };
  return (
    <>
      <p id="expected" role="status">
        {taught ? t.expected(count(taught.labels.length), percent(taught.accuracy)) : running && t.learning}
      </p>
      {taught && taught.accuracy < DOUBTFUL && <Notice>{t.doubtful}</Notice>}
      {!counts && <progress aria-labelledby="complete-title" value={completion.done.value} max={filled + empty} />}
      {counts && (
        <ul id="filled" class="actions">
          {counts.map(([label, rows]) => (
            <li key={label} class="badge" data-tone="none">
              <bdi>{labelName(label)}</bdi>: {count(rows)}
            </li>
          ))}
        </ul>
      )}
      <ErrorNotice error={completion.error.value} />
      <div class="actions">
        {counts ? (
          (["xlsx", "csv", "taught"] as const).map((format) => (
            <button key={format} id={`export-labels-${format}`} onClick={save(format)}>
              {run.export[format]}
            </button>
          ))
        ) : (
          <button
            disabled={!running && (modelInUse.value || model.value !== completion.model)}
            onClick={() => {
              if (running) completion.cancel();
              else void completion.resume();
            }}
          >
            {running ? run.cancel : run.resume}
          </button>
        )}
      </div>
    </>
  );
}
