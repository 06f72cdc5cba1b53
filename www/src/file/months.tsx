// The share of complaints by month: a chart, and the same figures as a table.

import type { ComponentChildren } from "preact";
import { count, monthName, percent, words } from "../i18n/index.js";
import type { Subject } from "../table/finding.js";
import type { Summary } from "../table/summary.js";
import type { Month, Period, Trend } from "../table/trend.js";
import { MonthChart } from "./month-chart.js";
import type { Open } from "./quotes.js";

interface Props {
  summary: Summary;
  subject: Subject | undefined;
  open: Open;
  /** The choice of the subject. */
  children: ComponentChildren;
}

export function Months({ summary: { months, undated }, subject, open, children }: Props) {
  const t = words.value.report;
  const about = subject ? t.complaintsAbout(subject.name) : t.complaints;
  const title = subject ? `${t.months}: ${subject.name}` : t.months;
  function openMonth(month: Month) {
    open(`${about} · ${monthName(month, "long")}`, { subject, month });
  }
  return (
    <div id="months" class="card wide stack">
      <div class="heading">
        <h3>{title}</h3>
        {months.length > 0 && <div class="screen-only">{children}</div>}
      </div>
      {months.length === 0 ? (
        <p class="quiet">{t.noDates}</p>
      ) : (
        <div class="months">
          <MonthChart months={months} title={title} onPick={openMonth} />
          <div class="scroll">
            <table>
              <thead>
                <tr>
                  {[t.month, t.reviews, t.complaints, t.share].map((name) => (
                    <th key={name}>{name}</th>
                  ))}
                </tr>
              </thead>
              <tbody>
                {months.map(({ month, reviews, complaints }) => (
                  <tr key={month}>
                    <th scope="row">
                      <button
                        class="link"
                        aria-haspopup="dialog"
                        onClick={() => {
                          openMonth(month);
                        }}
                      >
                        {monthName(month)}
                      </button>
                    </th>
                    <td>{count(reviews)}</td>
                    <td>{count(complaints)}</td>
                    <td>{reviews > 0 ? percent(complaints / reviews) : "–"}</td>
                  </tr>
                ))}
              </tbody>
            </table>
          </div>
        </div>
      )}
      {months.length > 0 && undated > 0 && <small>{t.undated(count(undated))}</small>}
    </div>
  );
}

export function TrendText({ trend: { direction, before, after } }: { trend: Trend }) {
  const t = words.value.report;
  const describe = ({ from, to, complaints, reviews }: Period) =>
    t.period(percent(complaints / reviews), from === to ? monthName(to) : `${monthName(from)} – ${monthName(to)}`);
  return (
    <>
      <strong data-direction={direction}>{t.directions[direction]}</strong>
      <small>{t.comparison(describe(after), describe(before))}</small>
    </>
  );
}
