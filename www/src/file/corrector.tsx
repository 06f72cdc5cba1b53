// The dialog that offers, one by one, the reviews whose answers would teach most.

import { useEffect, useRef, useState } from "preact/hooks";
import { count, words } from "../i18n/index.js";
import type { Summary } from "../table/summary.js";
import { Select } from "../ui/fields.js";
import { ErrorNotice } from "../ui/notice.js";
import { useAnswer } from "../ui/use-answer.js";
import { Review, ToneMarks, TopicMarks } from "./marks.js";
import type { Results } from "./results.js";

interface Props {
  results: Results;
  summary: Summary;
  /** Those that can be corrected. */
  topics: string[];
  /** The one to start with; null for the sentiment. */
  first: string | null;
  onClose: () => void;
}

export function Corrector({ results, summary, topics, first, onClose }: Props) {
  const { marks: t, report, quotes, editor } = words.value;
  const dialog = useRef<HTMLDialogElement>(null);
  const [topic, setTopic] = useState(first);
  const { view, lessons } = results;
  const ask = () => results.store.call("mostTelling", view, topic);
  const { result: quote, error, stale } = useAnswer(ask, [view.edits, topic]);
  useEffect(() => dialog.current?.showModal(), []);
  const own = lessons.filter((lesson) => ("topic" in lesson ? lesson.topic : null) === topic);
  const complaints = topic === null ? summary.complaints : summary.topics.find(({ name }) => name === topic)?.reviews;
  const canUndo = own.length > 0 && own.at(-1) === view.edits.at(-1);
  return (
    <dialog id="corrector" ref={dialog} aria-labelledby="corrector-title" onClose={onClose}>
      <div class="heading">
        <h2 id="corrector-title">{t.title}</h2>
        <button onClick={() => dialog.current?.close()}>{quotes.close}</button>
      </div>
      <small>{t.hint}</small>
      <Select
        id="matter"
        label={t.matter}
        value={topic}
        options={[...topics.map((name): [string, string] => [name, name]), [null, report.split]]}
        onChange={setTopic}
      />
      <ErrorNotice error={error} />
      {quote && (
        <div id="offered" aria-busy={stale} aria-live="polite">
          <Review results={results} quote={quote} />
          {topic === null ? <ToneMarks {...{ results, quote }} /> : <TopicMarks {...{ results, quote, topic }} />}
        </div>
      )}
      {quote === null && <p>{t.noneLeft}</p>}
      <div class="heading">
        <small id="marked-count" role="status">
          {t.progress(count(new Set(own.map(({ row }) => row)).size), count(complaints ?? 0))}
        </small>
        <button
          aria-disabled={!canUndo}
          onClick={() => {
            if (canUndo) results.undo();
          }}
        >
          {editor.undo}
        </button>
      </div>
    </dialog>
  );
}
