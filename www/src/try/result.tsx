// The answer for one post.

import type { Aspect, Sentiment } from "undertone";
import { count, languageName, words } from "../i18n/index.js";
import { marksOf } from "../marks.js";
import { toneOf } from "../tone.js";
import { Marked } from "../ui/marked.js";
import { Badge, VerdictPanel } from "../ui/verdict.js";
import type { Analysis } from "./analyse.js";
import { Deciding } from "./deciding.js";
import { Regions } from "./regions.js";

interface Props {
  alone?: Analysis;
  withPicture?: Analysis & { image: File };
  busy: boolean;
}

export function Result({ alone, withPicture, busy }: Props) {
  const t = words.value.try;
  const main = withPicture ?? alone;
  if (!main) return null;
  const isRead = main.text.trim() !== "" && main.sentiment.label !== "unknown";
  const language = main.sentiment.language && languageName(main.sentiment.language);
  const timing = t.timing(count(main.milliseconds), t.backends[main.backend]);
  return (
    <section id="result" class="card stack" aria-label={t.result} aria-busy={busy}>
      <div class="verdicts">
        {withPicture && <VerdictPanel id="picture-verdict" title={t.withPicture} verdict={withPicture.sentiment} />}
        {alone && <VerdictPanel id="verdict" title={withPicture ? t.textAlone : t.verdict} verdict={alone.sentiment} />}
      </div>
      {withPicture && <Regions image={withPicture.image} regions={withPicture.sentiment.regions} />}
      {main.asked.length > 0 && <Asked topics={main.asked} />}
      {main.found && isRead && <Found text={main.text} terms={main.found} />}
      {alone && <Sentences sentiment={alone.sentiment} />}
      {alone && alone.sentiment.label !== "unknown" && <Deciding analysis={alone} paused={busy} />}
      <small id="timing">{[language, timing].filter(Boolean).join(" · ")}</small>
    </section>
  );
}

/** Each topic with the clause that shows it. */
function Asked({ topics }: { topics: Aspect[] }) {
  return (
    <div>
      <h2>{words.value.try.asked}</h2>
      <ul id="asked-topics" class="judged">
        {topics.map((topic, index) => (
          <li key={index}>
            <Badge verdict={topic} />
            <span>
              <strong dir="auto">{topic.name ?? topic.term}</strong>{" "}
              {topic.clause && (
                <q class="quiet" dir="auto">
                  {topic.clause.text}
                </q>
              )}
            </span>
          </li>
        ))}
      </ul>
    </div>
  );
}

/** Each term where it stands, with its opinion words. */
function Found({ text, terms }: { text: string; terms: Aspect[] }) {
  const t = words.value.try;
  const opinions = ({ opinions }: Aspect) => opinions.map(({ text }) => text).join(", ");
  return (
    <div>
      <h2>{t.aspects}</h2>
      <Marked id="marked" text={text} marks={terms.flatMap((term) => marksOf(term, toneOf(term)))} />
      {terms.length === 0 && <small>{t.noAspects}</small>}
      <ul id="aspects" class="judged">
        {terms.map((aspect, index) => (
          <li key={index}>
            <Badge verdict={aspect} />
            <span dir="auto">
              <strong>{aspect.term}</strong> <span class="quiet">{opinions(aspect)}</span>
            </span>
          </li>
        ))}
      </ul>
    </div>
  );
}

function Sentences({ sentiment: { sentences = [], mixed } }: { sentiment: Sentiment }) {
  const t = words.value.try;
  if (sentences.length < 2) return null;
  return (
    <div>
      <h2>{t.sentences}</h2>
      {mixed && <p class="quiet">{t.mixed}</p>}
      <ol id="sentences" class="judged">
        {sentences.map((sentence) => (
          <li key={sentence.start}>
            <Badge verdict={sentence} />
            <span dir="auto">{sentence.text}</span>
          </li>
        ))}
      </ol>
    </div>
  );
}
