// The first screen: a text, perhaps a picture, and what the model makes of them.

import type { Verdict } from "undertone";
import { words } from "../i18n/index.js";
import { loading, model, withAddOn } from "../model.js";
import { splitNames } from "../names.js";
import { FileButton, TextField } from "../ui/fields.js";
import { ErrorNotice } from "../ui/notice.js";
import { useAnswer } from "../ui/use-answer.js";
import { Badge } from "../ui/verdict.js";
import { analyse, PAUSE } from "./analyse.js";
import { examples } from "./examples.js";
import { Result } from "./result.js";
import { Sarcasm } from "./sarcasm.js";
import { picture, text, topics } from "./state.js";

export function TryView() {
  const t = words.value.try;
  const current = model.value;
  const image = picture.value;
  const input = { text: text.value, topics: splitNames(topics.value) };
  const inputs = [current, input.text, input.topics.join()];
  const hasText = input.text.trim() !== "";
  const alone = useAnswer(
    current && hasText ? (signal) => withAddOn(analyse(current, input, signal)) : undefined,
    inputs,
    PAUSE,
  );
  const seen = useAnswer(
    current &&
      image &&
      (async (signal) => ({ image, ...(await withAddOn(analyse(current, { ...input, image }, signal))) })),
    [...inputs, image],
    3 * PAUSE,
  );
  const withPicture = seen.result?.image === image ? seen.result : undefined;
  const failed = [alone, seen].find(({ error }) => error !== undefined);

  return (
    <div class="try">
      <section class="card stack" aria-label={t.input}>
        <Glance verdict={(withPicture ?? alone.result)?.sentiment} />
        <TextField id="text" label={t.text} state={text} rows={6} placeholder={t.placeholder} />
        <div id="examples" class="actions" role="group" aria-label={t.examples}>
          <span class="quiet">{t.examples}</span>
          {examples.map((example) => (
            <button key={example.name} class="chip" lang={example.lang} onClick={() => (text.value = example.text)}>
              {example.name}
            </button>
          ))}
        </div>
        {(current?.tasks.includes("aspects") ?? true) && (
          <TextField id="asked" label={t.topics} state={topics} placeholder={t.topicsPlaceholder} />
        )}
        {(image ?? current?.pictures ?? true) && <PictureField />}
        {current?.tasks.includes("sarcasm") && <Sarcasm />}
      </section>
      <div class="stack">
        <ErrorNotice error={failed?.error} retry={failed?.retry} />
        {(alone.result ?? withPicture) ? (
          <Result alone={alone.result} withPicture={withPicture} busy={alone.stale || seen.stale} />
        ) : (
          !failed && (current ?? loading.value) && <p class="placeholder">{hasText || image ? t.waiting : t.empty}</p>
        )}
      </div>
    </div>
  );
}

/** On a narrow screen the result is below the keyboard, so its label is repeated above the text. */
function Glance({ verdict }: { verdict?: Verdict }) {
  return (
    <p id="glance" aria-hidden="true">
      {verdict && <Badge verdict={verdict} />}
    </p>
  );
}

function PictureField() {
  const t = words.value.try;
  return (
    <div class="actions">
      <FileButton id="picture-file" accept="image/*" onPick={(file) => (picture.value = file)}>
        {picture.value ? t.changePicture : t.addPicture}
      </FileButton>
      {picture.value && <button onClick={() => (picture.value = undefined)}>{t.removePicture}</button>}
      <small>{picture.value?.name ?? t.pictureHint}</small>
    </div>
  );
}
