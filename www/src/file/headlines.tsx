// The report's three answers: how many complain, of what most, and whether it is getting worse.

import type { Trend } from "undertone";
import { count, percent, words } from "../i18n/index.js";
import type { Summary } from "../table/summary.js";

const NAMES_SHOWN = 5;

export function Headlines({ summary }: { summary: Summary }) {
  const t = words.value.report;
  const { reviews, complaints, inPositive, headline, trend, grain } = summary;
  return (
    <div id="headlines" class="headlines">
      <div class="card">
        <h3>{t.complaining}</h3>
        <strong>{percent(complaints / reviews)}</strong>
        <small>{t.complainingDetail(count(complaints), count(reviews), count(inPositive))}</small>
      </div>
      {headline && (
        <div id="worst" class="card">
          <h3>{t.worst}</h3>
          <strong dir="auto">{list(headline.about)}</strong>
          <small>{(headline.tie ? t.tie : t.worstDetail)(count(headline.complaints))}</small>
        </div>
      )}
      {grain && (
        <div id="trend" class="card">
          <h3>{t.trend}</h3>
          <strong data-direction={trend}>{t.trends[trend]}</strong>
          <Alarms summary={summary} />
        </div>
      )}
    </div>
  );
}

function list(named: { name: string }[]): string {
  const names = named.slice(0, NAMES_SHOWN).map(({ name }) => name);
  return [...names, ...(named.length > names.length ? ["…"] : [])].join(" · ");
}

function Alarms({ summary: { themes, topics, groups } }: { summary: Summary }) {
  const t = words.value.report.alarms;
  const isWorse = ({ trend }: { trend: Trend }) => trend === "worse";
  const rising = [...themes, ...topics].filter(isWorse);
  const alarms = [
    { title: t.new, named: rising.filter((each) => each.new) },
    { title: t.rising, named: rising.filter((each) => !each.new) },
    { title: t.groups, named: groups.filter(isWorse) },
  ];
  return alarms
    .filter(({ named }) => named.length > 0)
    .map(({ title, named }) => (
      <small key={title}>
        <b>{title}:</b> <bdi>{list(named)}</bdi>
      </small>
    ));
}

/** Shows nothing unless there is a change. */
export function TrendMark({ trend, isNew = false }: { trend: Trend; isNew?: boolean }) {
  if (trend !== "worse" && trend !== "better") return null;
  return <b data-direction={trend}>{words.value.report.trends[isNew ? "new" : trend]}</b>;
}
