// Horizontal bars. Each is a button that opens its reviews.

import type { ComponentChildren } from "preact";
import { count, words } from "../i18n/index.js";
import type { SubjectCount } from "../table/summary.js";
import type { Tone } from "../tone.js";
import { Track } from "../ui/verdict.js";
import type { Open } from "./quotes.js";

interface BarProps {
  name: string;
  tone: Tone;
  share: number;
  striped?: number;
  value: string;
  onClick: () => void;
  children?: ComponentChildren;
}

export function Bar({ name, tone, share, striped, value, onClick, children }: BarProps) {
  return (
    <button class="bar" data-tone={tone} aria-haspopup="dialog" onClick={onClick}>
      <span class="name" dir="auto">
        {name}
      </span>{" "}
      <Track share={share} striped={striped} /> <span class="value">{value}</span>{" "}
      {children && <small>{children}</small>}
    </button>
  );
}

interface SubjectProps {
  id: string;
  title: string;
  subjects: SubjectCount[];
  open: Open;
}

export function SubjectBars({ id, title, subjects, open }: SubjectProps) {
  const t = words.value.report;
  if (subjects.length === 0) return null;
  const most = Math.max(1, ...subjects.map(({ complaints }) => complaints));
  return (
    <div id={id} class="card">
      <h3>{title}</h3>
      {subjects.map(({ kind, name, mentions, complaints, inHappy, direction }) => (
        <Bar
          key={name}
          name={name}
          tone="negative"
          share={complaints / most}
          striped={inHappy / most}
          value={count(complaints)}
          onClick={() => {
            open(t.complaintsAbout(name), { subject: { kind, name } });
          }}
        >
          {t.mentions(count(mentions))}
          {inHappy > 0 && ` · ${t.inHappy(count(inHappy))}`}{" "}
          {direction !== "unclear" && <b data-direction={direction}>{t.directions[direction]}</b>}
        </Bar>
      ))}
      {subjects.some(({ inHappy }) => inHappy > 0) && <small class="key">{t.stripes}</small>}
    </div>
  );
}
