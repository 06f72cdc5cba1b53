// A file of what was taught before, which the next analysis applies.

import { words } from "../i18n/index.js";
import { taughtFile } from "../drops.js";
import { Problem } from "../problem.js";
import { MAX_TAUGHT_MB } from "../table/limits.js";
import { FileButton } from "../ui/fields.js";
import { ErrorNotice } from "../ui/notice.js";
import { useAnswer } from "../ui/use-answer.js";
import type { Session } from "./session.js";

/** The chosen file's contents, once they have been checked, with the topics that it corrects. */
export function useTaught(session: Session) {
  const file = taughtFile.value;
  async function open(chosen: File) {
    if (chosen.size > MAX_TAUGHT_MB * 1e6) throw new Problem("bad-taught");
    const buffer = await chosen.arrayBuffer().catch(() => Promise.reject(new Problem("unreadable-file")));
    const bytes = new Uint8Array(buffer);
    return { bytes, topics: await session.store.call("taughtTopics", bytes) };
  }
  return useAnswer(file && (() => open(file)), [file]);
}

export function TaughtChoice({ topics = [], error }: { topics?: string[]; error?: unknown }) {
  const t = words.value.marks;
  const file = taughtFile.value;
  return (
    <>
      <div class="actions">
        <FileButton id="taught-file" accept=".taught" onPick={(chosen) => (taughtFile.value = chosen)}>
          {t.use}
        </FileButton>
        {file && <button onClick={() => (taughtFile.value = undefined)}>{words.value.try.removePicture}</button>}
        <small id="taught-name">{file ? [file.name, topics.join(", ")].filter(Boolean).join(": ") : t.useHint}</small>
      </div>
      <ErrorNotice error={error} />
    </>
  );
}
