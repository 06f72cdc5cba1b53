// The groups side by side. A click narrows the report to one.

import { count, words } from "../i18n/index.js";
import type { Summary } from "../table/summary.js";
import { TrendMark } from "./headlines.js";
import type { Results } from "./results.js";
import { Shares } from "./shares.js";

export function Groups({ summary: { groups, groupCount }, results }: { summary: Summary; results: Results }) {
  const t = words.value.report;
  if (groupCount < 2) return null;
  const shares = groups.map((group) => ({
    ...group,
    mark: <TrendMark trend={group.trend} />,
    onClick() {
      results.group.value = group.name;
      document.getElementById("group")?.focus();
    },
  }));
  return (
    <div id="groups" class="card">
      <h3>{t.groups}</h3>
      <Shares title={t.group} shares={shares} />
      {groupCount > groups.length && <small class="key">{t.moreGroups(count(groupCount - groups.length))}</small>}
    </div>
  );
}
