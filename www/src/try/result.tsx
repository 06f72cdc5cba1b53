// The answer for one post.

import type { Aspect, Sentiment } from "undertone";
import { count, words } from "../i18n/index.js";
import { marksOf } from "../marks.js";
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
  return (
    <section id="result" class="card stack" aria-label={t.result} aria-busy={busy}>
      <div class="verdicts">
        {withPicture && <VerdictPanel id="picture-verdict" title={t.withPicture} verdict={withPicture.sentiment} />}
        {alone && <VerdictPanel id="verdict" title={withPicture ? t.textAlone : t.verdict} verdict={alone.sentiment} />}
      </div>
      {withPicture && <Regions image={withPicture.image} analysis={withPicture} />}
      {main.text.trim() !== "" && <Aspects text={main.text} aspects={main.aspects} />}
      {alone && <Sentences sentiment={alone.sentiment} />}
      {alone && alone.sentiment.label !== "unknown" && <Deciding analysis={alone} paused={busy} />}
      <small id="timing">{t.timing(count(main.milliseconds), t.backends[main.backend])}</small>
    </section>
  );
}

function Aspects({ text, aspects }: Pick<Analysis, "text" | "aspects">) {
  const t = words.value.try;
  const opinions = ({ opinions }: Aspect) => opinions.map(({ text }) => text).join(", ");
  return (
    <div>
      <h2>{t.aspects}</h2>
      <Marked id="marked" text={text} marks={aspects.flatMap(marksOf)} />
      {aspects.length === 0 && <small>{t.noAspects}</small>}
      <ul id="aspects" class="judged">
        {aspects.map((aspect, index) => (
          <li key={index}>
            <Badge verdict={aspect} />
            <span dir="auto">
              <strong>{aspect.name ?? aspect.term}</strong> <span class="quiet">{opinions(aspect)}</span>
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
