// What customers complain about most, and whether it is getting worse.

import { useMemo, useState } from "preact/hooks";
import { count, words } from "../i18n/index.js";
import type { Selection } from "../table/selection.js";
import type { GroupInfo } from "../table/store.js";
import type { Subject, Summary } from "../table/summary.js";
import { Select } from "../ui/fields.js";
import { Notice } from "../ui/notice.js";
import { Panels } from "./bars.js";
import { Corrector } from "./corrector.js";
import { Editor } from "./editor.js";
import { Groups } from "./groups.js";
import { Headlines } from "./headlines.js";
import { Periods } from "./periods.js";
import { type Open, Quotes } from "./quotes.js";
import type { Results } from "./results.js";
import { RunBar } from "./run-bar.js";
import type { Session } from "./session.js";
import { Split } from "./split.js";
import { useSummary } from "./use-summary.js";

export function Report({ session, results }: { session: Session; results: Results }) {
  const t = words.value.report;
  const [run, groups] = [session.run.value, session.groups.value];
  const [opened, setOpened] = useState<{ title: string; selection: Selection }>();
  const [edited, setEdited] = useState<Subject>();
  const [corrected, setCorrected] = useState<{ topic: string | null }>();
  const correctable = run?.canLearn ? run.topics.value : undefined;
  const { shown, stale } = useSummary(results, run?.running.value ?? false, [groups, session.dates.value]);
  const total = results.progress.value?.total ?? 0;
  const open: Open = (title, selection) => {
    setOpened({ title, selection });
  };
  const summary = shown?.summary;
  // Further rows would change the themes.
  const isSettled = ({ rows }: Summary) => !run || rows === total;

  return (
    <>
      <RunBar results={results} run={run} fileName={session.file.name} />
      {shown && summary && summary.rows > 0 && (
        <section id="report" class="stack" aria-labelledby="report-title" aria-busy={stale}>
          <div class="heading">
            <div>
              <h2 id="report-title" tabIndex={-1}>
                {t.title(session.file.name)}
              </h2>
              <small>{shown.group === null ? t.allGroups : `${t.group}: ${shown.group || t.blank}`}</small>
            </div>
            <div class="actions screen-only">
              {correctable && (
                <button
                  id="correct"
                  aria-haspopup="dialog"
                  onClick={() => {
                    setCorrected({
                      topic: summary.topics.find(({ name }) => correctable.includes(name))?.name ?? null,
                    });
                  }}
                >
                  {words.value.marks.title}
                </button>
              )}
              {results.edits.value.length > 0 && <Undo results={results} />}
              {groups && groups.count > 0 && <GroupFilter groups={groups} results={results} />}
            </div>
          </div>
          {summary.rows < total && <Notice id="partial">{t.partial(count(summary.rows), count(total))}</Notice>}
          {summary.judged ? (
            <>
              {run && !run.model.tasks.includes("embed") && <Notice>{t.noThemes}</Notice>}
              <Headlines summary={summary} />
              <Panels summary={summary} open={open} edit={isSettled(summary) ? setEdited : undefined} />
              <Periods summary={summary} results={results} open={open} />
              <Groups summary={summary} results={results} />
            </>
          ) : (
            summary.reviews > 0 && <Notice>{t.noPolarity}</Notice>
          )}
          <Split summary={summary} open={open} />
          <small id="method">{t.method}</small>
        </section>
      )}
      {opened && (
        <Quotes
          results={results}
          done={summary?.rows ?? 0}
          correctable={correctable}
          {...opened}
          onClose={() => {
            setOpened(undefined);
          }}
        />
      )}
      {corrected && correctable && summary && (
        <Corrector
          {...{ results, summary }}
          topics={correctable}
          first={corrected.topic}
          onClose={() => {
            setCorrected(undefined);
          }}
        />
      )}
      {edited && summary && (
        <Editor
          theme={edited}
          siblings={edited.kind === "praise" ? summary.praise : summary.themes}
          onClose={(edit) => {
            setEdited(undefined);
            if (!edit) return;
            results.edit(edit);
            focusTitle();
          }}
        />
      )}
    </>
  );
}

/** For when the control that had the focus is about to go. */
const focusTitle = () => document.getElementById("report-title")?.focus({ preventScroll: true });

function Undo({ results }: { results: Results }) {
  return (
    <button
      id="undo"
      onClick={() => {
        results.undo();
        if (results.edits.value.length === 0) focusTitle();
      }}
    >
      {words.value.editor.undo}
    </button>
  );
}

function GroupFilter({ groups, results }: { groups: GroupInfo; results: Results }) {
  const t = words.value.report;
  const group = results.group.value;
  // Kept between renders, since it may have hundreds of options.
  return useMemo(() => {
    const options = groups.largest.map(([name, rows]): [string, string] => [
      name,
      `${name || t.blank} (${count(rows)})`,
    ]);
    const label = groups.count > options.length ? t.largestGroups(count(options.length), count(groups.count)) : t.group;
    return (
      <Select
        id="group"
        label={label}
        value={group}
        options={[[null, t.allGroups], ...options]}
        onChange={(chosen) => (results.group.value = chosen)}
      />
    );
  }, [groups, group, t]);
}
