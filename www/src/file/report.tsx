// What customers complain about most, and whether it is getting worse.

import { useEffect, useMemo, useState } from "preact/hooks";
import { count, labelName, percent, words } from "../i18n/index.js";
import { isAbout, type Subject } from "../table/finding.js";
import type { Selection, Summary } from "../table/summary.js";
import { Select } from "../ui/fields.js";
import { Notice } from "../ui/notice.js";
import { Bar, SubjectBars } from "./bars.js";
import { Months, TrendText } from "./months.js";
import { type Open, Quotes } from "./quotes.js";
import { RunBar } from "./run-bar.js";
import type { Run } from "./run.js";
import type { Session } from "./session.js";
import { useSummary } from "./use-summary.js";

export function Report({ session, run }: { session: Session; run: Run }) {
  const t = words.value.report;
  const groups = session.groups.value;
  const [group, setGroup] = useState<string | null>(null);
  const [subject, setSubject] = useState<Subject>();
  const [opened, setOpened] = useState<{ title: string; selection: Selection }>();
  useEffect(() => {
    setGroup(null);
  }, [groups]);
  const { shown, stale } = useSummary(run, group, subject, [groups, session.dates.value]);
  const total = run.progress.value?.total ?? 0;
  const open: Open = (title, selection) => {
    setOpened({ title, selection });
  };

  // Kept between renders, since it may have hundreds of options.
  const filter = useMemo(() => {
    if (!groups || groups.count === 0) return null;
    const options = groups.largest.map(([name, rows]): [string, string] => [
      name,
      `${name || t.blank} (${count(rows)})`,
    ]);
    const label = groups.count > options.length ? t.largestGroups(count(options.length), count(groups.count)) : t.group;
    return (
      <Select id="group" label={label} value={group} options={[[null, t.allGroups], ...options]} onChange={setGroup} />
    );
  }, [groups, group, t]);

  return (
    <>
      <RunBar run={run} fileName={session.file.name} />
      {shown && shown.done > 0 && (
        <section id="report" class="stack" aria-labelledby="report-title" aria-busy={stale}>
          <div class="heading">
            <div>
              <h2 id="report-title">{t.title(session.file.name)}</h2>
              <small>{shown.group === null ? t.allGroups : `${t.group}: ${shown.group || t.blank}`}</small>
            </div>
            <div class="screen-only">{filter}</div>
          </div>
          {shown.done < total && <Notice id="partial">{t.partial(count(shown.done), count(total))}</Notice>}
          {shown.summary.complaints === null ? (
            shown.summary.read > 0 && <Notice>{t.noPolarity}</Notice>
          ) : (
            <Headlines summary={shown.summary} subject={shown.subject} />
          )}
          <div class="panels">
            <SubjectBars id="topic-bars" title={t.topics} subjects={shown.summary.topics} open={open} />
            <SubjectBars id="found-bars" title={t.found} subjects={shown.summary.found} open={open} />
            {shown.summary.complaints !== null && (
              <Months summary={shown.summary} subject={shown.subject} open={open}>
                <SubjectChoice summary={shown.summary} subject={subject} onChange={setSubject} />
              </Months>
            )}
            <Split summary={shown.summary} open={open} />
          </div>
          <small>{t.method}</small>
        </section>
      )}
      {opened && (
        <Quotes
          run={run}
          group={shown?.group ?? null}
          {...opened}
          onClose={() => {
            setOpened(undefined);
          }}
        />
      )}
    </>
  );
}

function Headlines({ summary, subject }: { summary: Summary; subject: Subject | undefined }) {
  const t = words.value.report;
  const { read, inHappy, topics, found, trend } = summary;
  const complaints = summary.complaints ?? 0;
  const worst = [...topics, ...found].find(({ complaints }) => complaints > 0);
  return (
    <div id="headlines" class="headlines">
      <div class="card">
        <h3>{t.complaining}</h3>
        <strong>{percent(complaints / read)}</strong>
        <small>{t.complainingDetail(count(complaints), count(read), count(inHappy))}</small>
      </div>
      {worst && (
        <div class="card">
          <h3>{t.worst}</h3>
          <strong dir="auto">{worst.name}</strong>
          <small>{t.worstDetail(count(worst.complaints), count(worst.mentions))}</small>
        </div>
      )}
      {trend && (
        <div class="card">
          <h3>{subject ? t.trendOf(subject.name) : t.trend}</h3>
          <TrendText trend={trend} />
        </div>
      )}
    </div>
  );
}

interface ChoiceProps {
  summary: Summary;
  subject: Subject | undefined;
  onChange: (subject: Subject | undefined) => void;
}

function SubjectChoice({ summary, subject, onChange }: ChoiceProps) {
  const t = words.value.report;
  const listed = [...summary.topics, ...summary.found].map(({ kind, name }) => ({ kind, name }));
  // In a fixed order, so that the options stay put while results come in.
  const subjects = [
    ...listed.filter((each) => !subject || !isAbout(each, subject)),
    ...(subject ? [subject] : []),
  ].sort((a, b) => b.kind.localeCompare(a.kind) || a.name.localeCompare(b.name));
  if (subjects.length === 0) return null;
  const options = subjects.map((each): [Subject, string] => [
    each,
    each.kind === "found" ? `“${each.name}”` : each.name,
  ]);
  return (
    <Select
      id="subject"
      label={t.about}
      value={subject}
      options={[[undefined, t.anything], ...options]}
      onChange={onChange}
    />
  );
}

function Split({ summary: { split, read, unread }, open }: { summary: Summary; open: Open }) {
  const t = words.value.report;
  return (
    <div id="split" class="card wide">
      <h3>{t.split}</h3>
      {split.map(({ label, tone, count: reviews }) => (
        <Bar
          key={label}
          name={labelName(label)}
          tone={tone}
          share={read && reviews / read}
          value={`${count(reviews)} · ${percent(read && reviews / read)}`}
          onClick={() => {
            open(labelName(label), { label });
          }}
        />
      ))}
      {unread > 0 && (
        <button
          id="unread"
          class="link"
          onClick={() => {
            open(labelName("unknown"), { label: "unknown" });
          }}
        >
          {t.unread(count(unread))}
        </button>
      )}
    </div>
  );
}
