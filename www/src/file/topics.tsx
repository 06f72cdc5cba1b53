// The topics to look for, and the button that starts the analysis.

import { count, words } from "../i18n/index.js";
import { loading, model, modelInUse } from "../model.js";
import { splitNames } from "../names.js";
import { MAX_NAME, MAX_TOPICS } from "../table/limits.js";
import { TextField } from "../ui/fields.js";
import type { Session } from "./session.js";
import { TaughtChoice, useTaught } from "./taught.js";
import { PRESETS, topicList as list } from "./topic-list.js";

export function Topics({ session }: { session: Session }) {
  const { topics: t, presets } = words.value;
  const current = model.value;
  const hasAspects = current?.tasks.includes("aspects") ?? true;
  const topics = hasAspects ? splitNames(list.value) : [];
  const dates = session.dates.value;
  const taught = useTaught(session);
  const canLearn = current?.tasks.includes("embed") ?? true;
  const tooLong = topics.find((name) => Array.from(name).length > MAX_NAME);
  const obstacle = [
    topics.length > MAX_TOPICS && t.tooMany(count(MAX_TOPICS)),
    tooLong && t.tooLong(`${tooLong.slice(0, 30)}…`, count(MAX_NAME)),
    dates?.choice && !dates.order && t.answerFirst,
    (!current || loading.value) && t.needsModel,
  ].find(Boolean);
  return (
    <>
      <h2>{t.title}</h2>
      {hasAspects ? (
        <>
          <div id="presets" class="actions" role="group" aria-label={t.presets}>
            {[...PRESETS.map((each) => presets[each]), { name: t.none, topics: "" }].map(({ name, topics }) => (
              <button
                key={name}
                class="chip"
                aria-pressed={list.value === topics}
                onClick={() => (list.value = topics)}
              >
                {name}
              </button>
            ))}
          </div>
          <TextField id="topics" label={t.list} state={list} hint={t.hint} />
        </>
      ) : (
        <p class="quiet">{t.noAspects}</p>
      )}
      {canLearn && <TaughtChoice topics={taught.result?.topics} error={taught.error} />}
      <div class="actions">
        <button
          id="start"
          class="primary"
          disabled={
            Boolean(obstacle) ||
            (canLearn && (taught.stale || taught.error !== undefined)) ||
            session.waiting.value > 0 ||
            modelInUse.value
          }
          onClick={() => {
            if (current) session.start(current, topics, canLearn ? taught.result?.bytes : undefined);
          }}
        >
          {t.start}
        </button>
        <span class="quiet" role="status">
          {obstacle}
        </span>
      </div>
    </>
  );
}
