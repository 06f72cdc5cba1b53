// A review as the report's dialogs show it, and the buttons with which the user marks it.

import type { Tone } from "undertone";
import { dayName, labelName, words } from "../i18n/index.js";
import type { Quote } from "../table/quotes.js";
import { toneOf } from "../tone.js";
import { Marked } from "../ui/marked.js";
import { Badge } from "../ui/verdict.js";
import type { Results } from "./results.js";

const TONES: Tone[] = ["negative", "neutral", "positive"];

interface Props {
  results: Results;
  quote: Quote;
}

interface MarksProps extends Props {
  /** Whether the user picked this review, in place of being offered it. */
  volunteered?: boolean;
}

export function Review({ results, quote }: Props) {
  const marked = results.toneOf(quote.row);
  const place = [words.value.quotes.row(quote.line), quote.date && dayName(quote.date), quote.group];
  return (
    <>
      {quote.title && (
        <p class="marked" dir="auto">
          <strong>{quote.title}</strong>
        </p>
      )}
      <Marked text={quote.text} marks={quote.marks} />
      <Badge verdict={marked ? { label: marked, score: null } : quote} />{" "}
      <small>{place.filter(Boolean).join(" · ")}</small>
    </>
  );
}

export function TopicMarks({ results, quote: { row }, topic, volunteered = false }: MarksProps & { topic: string }) {
  const t = words.value.marks;
  return (
    <div class="actions topic-marks" role="group" aria-label={t.question(topic)}>
      <small>{t.question(topic)}</small>
      {[true, false].map((complains) => (
        <button
          key={complains}
          class="chip"
          aria-pressed={results.markOf(row, topic) === complains}
          onClick={() => {
            results.edit({ action: "mark", row, topic, complains, volunteered });
          }}
        >
          {complains ? t.yes : t.no}
        </button>
      ))}
    </div>
  );
}

export function ToneMarks({ results, quote, volunteered = false }: MarksProps) {
  const t = words.value.marks;
  if (toneOf(quote) === "none") return null;
  return (
    <div class="actions tone-marks" role="group" aria-label={t.tone}>
      <small>{t.tone}</small>
      {TONES.map((tone) => (
        <button
          key={tone}
          class="chip"
          aria-pressed={results.toneOf(quote.row) === tone}
          onClick={() => {
            results.edit({ action: "mark", row: quote.row, tone, volunteered });
          }}
        >
          {labelName(tone)}
        </button>
      ))}
    </div>
  );
}
