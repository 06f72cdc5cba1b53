// The topics to look for, and the button that starts the analysis.

import { signal } from "@preact/signals";
import { count, words } from "../i18n/index.js";
import { loading, model, modelInUse } from "../model.js";
import { splitNames } from "../names.js";
import { MAX_TOPICS } from "../table/limits.js";
import { Checkbox, TextField } from "../ui/fields.js";
import type { Session } from "./session.js";

const PRESETS = ["shop", "restaurant", "hotel", "app"] as const;

const list = signal(words.value.presets.shop.topics);
const find = signal(true);

// A preset that was not edited follows the interface's language.
let before = words.value;
words.subscribe((after) => {
  const preset = PRESETS.find((each) => before.presets[each].topics === list.peek());
  if (preset) list.value = after.presets[preset].topics;
  before = after;
});

export function Topics({ session }: { session: Session }) {
  const { topics: t, presets } = words.value;
  const current = model.value;
  const hasAspects = current?.tasks.includes("aspects") ?? true;
  const topics = hasAspects ? splitNames(list.value) : [];
  const dates = session.dates.value;
  const obstacle = [
    topics.length > MAX_TOPICS && t.tooMany(count(MAX_TOPICS)),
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
          <Checkbox id="find" label={t.find} checked={find.value} onChange={(on) => (find.value = on)} />
        </>
      ) : (
        <p class="quiet">{t.noAspects}</p>
      )}
      <div class="actions">
        <button
          id="start"
          class="primary"
          disabled={Boolean(obstacle) || session.waiting.value > 0 || modelInUse.value}
          onClick={() => {
            if (current) session.start(current, { topics, find: hasAspects && find.value });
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
