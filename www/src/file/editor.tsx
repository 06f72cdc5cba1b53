// The dialog in which a theme is renamed, merged, dropped or made a topic.

import { useSignal } from "@preact/signals";
import type { TargetedEvent } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { words } from "../i18n/index.js";
import { MAX_NAME } from "../table/limits.js";
import type { ThemeEdit } from "../table/reporter.js";
import type { Subject } from "../table/summary.js";
import { Select, TextField } from "../ui/fields.js";

interface Props {
  theme: Subject;
  /** The list that it is in. */
  siblings: Subject[];
  onClose: (edit: ThemeEdit | undefined) => void;
}

export function Editor({ theme, siblings, onClose }: Props) {
  const { editor: t, quotes } = words.value;
  const dialog = useRef<HTMLDialogElement>(null);
  const made = useRef<ThemeEdit | undefined>(undefined);
  const others = siblings.map(({ name }) => name).filter((name) => name !== theme.name);
  const typed = useSignal(theme.name);
  const [into, setInto] = useState(others[0]);
  useEffect(() => dialog.current?.showModal(), []);

  const target = { theme: theme.name, praise: theme.kind === "praise" };
  const finish = (edit?: ThemeEdit) => (event: TargetedEvent) => {
    event.preventDefault();
    made.current = edit;
    dialog.current?.close();
  };
  const name = typed.value.trim();
  return (
    <dialog
      id="editor"
      ref={dialog}
      aria-labelledby="editor-title"
      onClose={() => {
        onClose(made.current);
      }}
    >
      <div class="heading">
        <h2 id="editor-title">{t.editTheme(theme.name)}</h2>
        <button onClick={finish()}>{quotes.close}</button>
      </div>
      <form onSubmit={finish({ ...target, action: "rename", to: name })}>
        <TextField id="theme-name" label={t.name} state={typed} maxLength={MAX_NAME} />
        <button id="rename" disabled={name === "" || name === theme.name}>
          {t.rename}
        </button>
      </form>
      {into !== undefined && (
        <form onSubmit={finish({ ...target, action: "rename", to: into })}>
          <Select
            id="into"
            label={t.into}
            value={into}
            options={others.map((each) => [each, each])}
            onChange={setInto}
          />
          <button id="merge">{t.merge}</button>
        </form>
      )}
      <div class="actions">
        <button id="drop" onClick={finish({ ...target, action: "drop" })}>
          {t.drop}
        </button>
        {!target.praise && (
          <button id="make-topic" onClick={finish({ ...target, action: "make-topic" })}>
            {t.makeTopic}
          </button>
        )}
      </div>
      {!target.praise && <small>{t.hint}</small>}
    </dialog>
  );
}
