// The share of complaints over time: a chart, and the same figures as a table with the latest first.

import { useMemo } from "preact/hooks";
import type { Period } from "undertone";
import { count, dayName, periodName, words } from "../i18n/index.js";
import { isSubject, type Subject, type Summary } from "../table/summary.js";
import { Select } from "../ui/fields.js";
import { PeriodChart } from "./period-chart.js";
import type { Open } from "./quotes.js";
import type { Results } from "./results.js";
import { Shares } from "./shares.js";

export function Periods({ summary, results, open }: { summary: Summary; results: Results; open: Open }) {
  const t = words.value.report;
  const { grain, undated, strayDates } = summary;
  // In a fixed order, so that the options stay put while results come in.
  const subjects = [summary.topics, summary.themes].flatMap((list) =>
    list.toSorted((a, b) => a.name.localeCompare(b.name)),
  );
  const chosen = results.subject.value;
  const subject = subjects.find((each) => chosen && isSubject(each, chosen));
  const periods = useMemo(
    () => summary.periods.map((each, at) => ({ ...each, complaints: subject?.byPeriod[at] ?? each.complaints })),
    [summary, subject],
  );
  if (!grain) return <p class="quiet screen-only">{t.noDates}</p>;

  const title = subject ? `${t.periods[grain]}: ${subject.name}` : t.periods[grain];
  const openPeriod = (period: Period) => {
    const about = subject ? t.complaintsAbout(subject.name) : t.complaints;
    open(`${about} · ${periodName(period, grain, "long")}`, { subject, period });
  };
  const shares = periods.toReversed().map((period) => ({
    ...period,
    name: periodName(period, grain),
    onClick() {
      openPeriod(period);
    },
  }));
  const options = subjects.map((each): [Subject, string] => [
    each,
    each.kind === "theme" ? `“${each.name}”` : each.name,
  ]);
  const strays = strayDates.examples.map(({ line, date }) => `${words.value.quotes.row(line)}: ${dayName(date)}`);
  return (
    <div id="periods" class="card stack">
      <div class="heading">
        <h3>{title}</h3>
        {subjects.length > 0 && (
          <div class="screen-only">
            <Select
              id="subject"
              label={t.about}
              value={subject}
              options={[[undefined, t.anything], ...options]}
              onChange={(each) => (results.subject.value = each)}
            />
          </div>
        )}
      </div>
      <div class="periods">
        <PeriodChart periods={periods} grain={grain} title={title} onPick={openPeriod} />
        <Shares title={t.grains[grain]} shares={shares} />
      </div>
      {undated > 0 && <small>{t.undated(count(undated))}</small>}
      {strays.length > 0 && <small id="strays">{t.strays(count(strayDates.count), strays.join(" · "))}</small>}
    </div>
  );
}
