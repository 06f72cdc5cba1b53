// Themes, topics and praise as bars on one scale. Each is a button that opens its reviews.

import type { ComponentChildren } from "preact";
import { count, words } from "../i18n/index.js";
import type { Subject, SubjectCount, Summary } from "../table/summary.js";
import { Track } from "../ui/verdict.js";
import { TrendMark } from "./headlines.js";
import type { Open } from "./quotes.js";

interface Actions {
  open: Open;
  /** Left out while the themes cannot be edited. */
  edit?: (theme: Subject) => void;
}

export function Panels({ summary: { themes, topics, praise, other }, open, edit }: Actions & { summary: Summary }) {
  const t = words.value.report;
  const most = Math.max(1, ...[...themes, ...topics, ...praise].map(({ reviews }) => reviews));
  const others = other > 0 && (
    <button
      id="other"
      class="link key"
      aria-haspopup="dialog"
      onClick={() => {
        open(t.otherTitle, { other: true });
      }}
    >
      {t.other(count(other))}
    </button>
  );
  return (
    <div class="panels">
      {themes.length > 0 && (
        <Bars id="theme-bars" title={t.themes} subjects={themes} {...{ most, open, edit }}>
          {others}
        </Bars>
      )}
      <div class="stack">
        {topics.length > 0 && <Bars id="topic-bars" title={t.topics} subjects={topics} {...{ most, open }} />}
        {praise.length > 0 && <Bars id="praise-bars" title={t.praise} subjects={praise} {...{ most, open, edit }} />}
      </div>
    </div>
  );
}

interface BarsProps extends Actions {
  id: string;
  title: string;
  subjects: SubjectCount[];
  /** The reviews of a full bar. */
  most: number;
  children?: ComponentChildren;
}

const stripedOf = ({ kind, inPositive }: SubjectCount) => (kind === "praise" ? 0 : inPositive);

function Bars({ id, title, subjects, children, ...rest }: BarsProps) {
  return (
    <div id={id} class="card">
      <h3>{title}</h3>
      {subjects.map((subject) => (
        <Bar key={subject.name} subject={subject} {...rest} />
      ))}
      {children}
      {subjects.some(stripedOf) && <small class="key">{words.value.report.stripes}</small>}
    </div>
  );
}

function Bar({ subject, most, open, edit }: Actions & { subject: SubjectCount; most: number }) {
  const { report: t, editor } = words.value;
  const { kind, name, reviews, mentions, quotes } = subject;
  const striped = stripedOf(subject);
  const details = [mentions !== undefined && t.mentions(count(mentions)), striped > 0 && t.inHappy(count(striped))];
  // A theme's name is often its first quote.
  const quote = quotes.find((each) => kind === "topic" || !each.includes(name));
  return (
    <div class="subject">
      <button
        class="bar"
        data-tone={kind === "praise" ? "positive" : "negative"}
        aria-haspopup="dialog"
        onClick={() => {
          open(kind === "topic" ? t.complaintsAbout(name) : name, { subject: { kind, name } });
        }}
      >
        <span class="name" dir="auto">
          {name}
        </span>{" "}
        <Track share={reviews / most} striped={striped / most} /> <span class="value">{count(reviews)}</span>{" "}
        <small>
          {details.filter(Boolean).join(" · ")} <TrendMark trend={subject.trend} isNew={subject.new} />
          {quote && <q dir="auto">{quote}</q>}
        </small>
      </button>
      {edit && (
        <button
          class="link screen-only"
          aria-label={editor.editTheme(name)}
          aria-haspopup="dialog"
          onClick={() => {
            edit({ kind, name });
          }}
        >
          {editor.edit}
        </button>
      )}
    </div>
  );
}
