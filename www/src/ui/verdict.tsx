// A label with its sign, and the probabilities behind it.

import type { Verdict } from "undertone";
import { labelName, percent, words } from "../i18n/index.js";
import { toneOf } from "../tone.js";

export function Badge({ verdict }: { verdict: Pick<Verdict, "label" | "score"> }) {
  return (
    <span class="badge" data-tone={toneOf(verdict)}>
      {labelName(verdict.label)}
    </span>
  );
}

export function VerdictPanel({ id, title, verdict }: { id: string; title: string; verdict: Verdict }) {
  return (
    <div id={id} class="verdict">
      <h2>{title}</h2>
      <p class="label" aria-live="polite">
        <Badge verdict={verdict} />
      </p>
      {verdict.label === "unknown" && <p class="quiet">{words.value.try.unknown}</p>}
      {Object.entries(verdict.probabilities ?? {}).map(([label, probability]) => (
        <div key={label} class="probability" data-tone={toneOf({ label, score: null })}>
          <span>{labelName(label)}</span>
          <Track share={probability} />
          <span>{percent(probability)}</span>
        </div>
      ))}
    </div>
  );
}

/** A bar, of which the last `striped` (a share of the whole track, like `share`) is set apart. */
export function Track({ share, striped = 0 }: { share: number; striped?: number }) {
  return (
    <span class="track">
      <span style={{ width: `${100 * (share - striped)}%` }} />
      <span class="striped" style={{ width: `${100 * striped}%` }} />
    </span>
  );
}
