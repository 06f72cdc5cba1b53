// The reviews behind a bar, in a dialog.

import { useEffect, useRef, useState } from "preact/hooks";
import { count, words } from "../i18n/index.js";
import type { Selection } from "../table/selection.js";
import { ErrorNotice, Notice } from "../ui/notice.js";
import { useAnswer } from "../ui/use-answer.js";
import { Review, ToneMarks, TopicMarks } from "./marks.js";
import type { Results } from "./results.js";

export type Open = (title: string, selection: Selection) => void;

const PAGE = 25;

interface Props {
  results: Results;
  /** The rows that the report holds. The list grows with them. */
  done: number;
  title: string;
  selection: Selection;
  /** The topics under which a review can be marked. Left out where nothing can be. */
  correctable?: string[];
  onClose: () => void;
}

export function Quotes({ results, done, title, selection, correctable, onClose }: Props) {
  const t = words.value.quotes;
  const dialog = useRef<HTMLDialogElement>(null);
  const [from, setFrom] = useState(0);
  const ask = () => results.store.call("quotes", results.view, selection, from, PAGE);
  const { result, error, stale } = useAnswer(ask, [from, done]);
  useEffect(() => dialog.current?.showModal(), []);
  const subject = "subject" in selection ? selection.subject : undefined;
  const topic = correctable?.find((name) => subject?.kind === "topic" && name === subject.name);
  const total = result?.total ?? 0;

  // Not `disabled`, which would drop the focus on the last page.
  const turn = (name: string, to: number) => {
    const exists = to >= 0 && to < total;
    return (
      <button
        aria-disabled={!exists}
        onClick={() => {
          if (exists) setFrom(to);
        }}
      >
        {name}
      </button>
    );
  };
  return (
    <dialog id="quotes" ref={dialog} aria-labelledby="quotes-title" onClose={onClose}>
      <div class="heading">
        <h2 id="quotes-title" dir="auto">
          {title}
        </h2>
        <button onClick={() => dialog.current?.close()}>{t.close}</button>
      </div>
      <ErrorNotice error={error} />
      {result?.whole === false && <Notice>{t.withoutTexts}</Notice>}
      <ol key={from} tabIndex={0} aria-labelledby="quotes-title" aria-busy={stale}>
        {result?.quotes.map((quote) => (
          <li key={quote.line}>
            <Review results={results} quote={quote} />
            {topic !== undefined && <TopicMarks {...{ results, quote, topic }} volunteered />}
            {correctable && <ToneMarks results={results} quote={quote} volunteered />}
          </li>
        ))}
      </ol>
      <div class="heading">
        <small id="quotes-range" role="status">
          {result &&
            (total === 0 ? t.none : t.range(count(from + 1), count(Math.min(from + PAGE, total)), count(total)))}
        </small>
        {total > PAGE && (
          <div class="actions">
            {turn(t.previous, from - PAGE)}
            {turn(t.next, from + PAGE)}
          </div>
        )}
      </div>
    </dialog>
  );
}
