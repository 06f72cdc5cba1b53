// Everything that is chosen before an analysis. The date and the group can still be changed after it.

import type { ComponentChildren } from "preact";
import { count, words } from "../i18n/index.js";
import type { TableInfo } from "../table/reader-types.js";
import { ErrorNotice, Notice } from "../ui/notice.js";
import { ColumnChoice, columnNames } from "./columns.js";
import { DateQuestions } from "./date-questions.js";
import { Reading, Remedies } from "./reading.js";
import type { Session } from "./session.js";
import { Sheets } from "./sheets.js";
import { Topics } from "./topics.js";

const PREVIEW_COLUMNS = 30;

interface Props {
  session: Session;
  table: TableInfo;
}

export function Setup({ session, children }: { session: Session; children: ComponentChildren }) {
  const t = words.value.file;
  const table = session.table.value;
  const run = session.run.value;
  const busy = session.waiting.value > 0;
  return (
    <section id="setup" class="card stack screen-only" aria-labelledby="file-name" aria-busy={busy}>
      <div class="heading">
        <div>
          <h2 id="file-name">{session.file.name}</h2>
          <small id="row-count" role="status">
            {busy ? t.reading : table ? t.rows(count(table.rows)) : session.results.value && t.savedReport}
          </small>
        </div>
        <div class="actions">
          {run && (
            <button id="change" disabled={run.running.value} onClick={() => session.discard()}>
              {t.change}
            </button>
          )}
          {children}
        </div>
      </div>
      <ErrorNotice error={session.error.value}>
        <Remedies session={session} />
      </ErrorNotice>
      {table && (
        <>
          <Sheets session={session} table={table} />
          <ColumnChoice session={session} table={table} />
          <DateQuestions session={session} />
          {table.faults.map(({ first, count: rows }) => (
            <Notice key={first.code}>
              {(first.code === "bad-quotes" ? t.openQuotes : t.ragged)(count(rows), first.value)}
            </Notice>
          ))}
          {!run && (
            <>
              <Preview session={session} table={table} />
              <Reading session={session} table={table} />
              {table.rows > 0 ? <Topics session={session} /> : <Notice>{t.noRows}</Notice>}
            </>
          )}
        </>
      )}
    </section>
  );
}

function Preview({ session, table }: Props) {
  const t = words.value.file;
  const chosen = session.columns.value;
  const columns = columnNames(table)
    .map((name, index) => ({
      name,
      index,
      role: chosen.titles.includes(index)
        ? ("text" as const)
        : (["text", "date", "group"] as const).find((role) => chosen[role] === index),
    }))
    .filter(({ index, role }) => role ?? index < PREVIEW_COLUMNS);
  return (
    <div class="scroll" role="region" aria-label={t.preview} tabIndex={0}>
      <table id="preview">
        <thead>
          <tr>
            {columns.map(({ name, index, role }) => (
              <th key={index} class={role && "chosen"}>
                {name} {role && <span class="role">{t.roles[role]}</span>}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {table.preview.map((row, number) => (
            <tr key={number}>
              {columns.map(({ index, role }) => (
                <td key={index} class={role && `chosen ${role}`} dir="auto">
                  {row[index]}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
