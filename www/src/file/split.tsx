// The reviews' labels, as parts of one bar.

import { count, labelName, percent, words } from "../i18n/index.js";
import type { Summary } from "../table/summary.js";
import { toneOf } from "../tone.js";
import { Badge } from "../ui/verdict.js";
import type { Open } from "./quotes.js";

export function Split({ summary: { labels, reviews, unread }, open }: { summary: Summary; open: Open }) {
  const t = words.value.report;
  const opening = (label: string) => () => {
    open(labelName(label), { label });
  };
  return (
    <div id="split" class="card">
      <h3>{t.split}</h3>
      <span class="track">
        {labels.map((each) => (
          <span key={each.label} data-tone={toneOf(each)} style={{ flexGrow: each.reviews }} />
        ))}
      </span>
      <div class="actions">
        {labels.map((each) => (
          <button key={each.label} class="link label-count" aria-haspopup="dialog" onClick={opening(each.label)}>
            <Badge verdict={each} /> {count(each.reviews)} · {percent(each.reviews / reviews)}
          </button>
        ))}
        {unread > 0 && (
          <button id="unread" class="link" aria-haspopup="dialog" onClick={opening("unknown")}>
            {t.unread(count(unread))}
          </button>
        )}
      </div>
    </div>
  );
}
