import { labelName } from "../i18n/index.js";
import { type Mark, segments } from "../marks.js";

/** A user's text with its aspects and opinion words marked. */
export function Marked({ id, text, marks }: { id?: string; text: string; marks: readonly Mark[] }) {
  return (
    <p id={id} class="marked" dir="auto">
      {segments(text, marks).map(({ text, mark }) =>
        mark ? (
          <mark class={mark.kind} data-tone={mark.tone} title={mark.tone === "none" ? undefined : labelName(mark.tone)}>
            {text}
          </mark>
        ) : (
          text
        ),
      )}
    </p>
  );
}
