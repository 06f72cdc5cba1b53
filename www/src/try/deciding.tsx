// The words that decided a verdict.

import { useState } from "preact/hooks";
import { labelName, words } from "../i18n/index.js";
import { model } from "../model.js";
import { ErrorNotice } from "../ui/notice.js";
import { useAnswer } from "../ui/use-answer.js";
import { Track } from "../ui/verdict.js";
import { type Analysis, PAUSE } from "./analyse.js";

/** Explaining costs more than the verdict itself, so for a longer text it waits to be asked. */
const LONGEST_UNASKED = 1000;
const SHOWN = 6;

export function Deciding({ analysis: { text }, paused }: { analysis: Analysis; paused: boolean }) {
  const t = words.value.try;
  const current = model.value;
  const [asked, setAsked] = useState<string>();
  const wanted = text.length <= LONGEST_UNASKED || asked === text;
  const { result, error, stale } = useAnswer(
    current && wanted ? (signal) => current.sentiment(text, { explain: true, signal }) : undefined,
    [current, text],
    2 * PAUSE,
  );
  const strongest = (result?.words ?? []).toSorted((a, b) => Math.abs(b.weight) - Math.abs(a.weight)).slice(0, SHOWN);
  const largest = Math.abs(strongest[0]?.weight ?? 0);

  function pull(weight: number) {
    if (result?.score === null) return { tone: "none", name: (weight > 0 ? t.towards : t.against)(result.label) };
    const tone = weight > 0 ? "positive" : "negative";
    return { tone, name: labelName(tone) };
  }
  return (
    <div id="words" aria-busy={stale || paused}>
      <h2>{t.words}</h2>
      <ErrorNotice error={error} />
      {!wanted && (
        <button
          onClick={() => {
            setAsked(text);
          }}
        >
          {t.explain}
        </button>
      )}
      {stale && !result && <small>{t.waiting}</small>}
      {strongest
        .filter(({ weight }) => Math.abs(weight) > largest / 50)
        .map(({ text, start, weight }) => (
          <div key={start} class="probability word" data-tone={pull(weight).tone}>
            <span dir="auto">{text}</span>
            <Track share={Math.abs(weight) / largest} />
            <small>{pull(weight).name}</small>
          </div>
        ))}
    </div>
  );
}
