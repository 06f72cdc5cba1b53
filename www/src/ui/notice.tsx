// Warnings, and failures with what to do about them.

import type { ComponentChildren } from "preact";
import { UndertoneError } from "undertone";
import { count, words } from "../i18n/index.js";
import { messageOf, Problem } from "../problem.js";

export function Notice({ id, children }: { id?: string; children: ComponentChildren }) {
  return (
    <div id={id} class="notice" role="status">
      {children}
    </div>
  );
}

/** Shows nothing without an error. The children are the ways out. */
export function ErrorNotice({ error, children }: { error: unknown; children?: ComponentChildren }) {
  if (error === undefined) return null;
  const t = words.value;
  const advice: Partial<Record<string, string>> = t.errors;
  return (
    <div class="notice error" role="alert">
      {error instanceof Problem ? (
        <p>{t.problems[error.code](count(error.value))}</p>
      ) : (
        <>
          <p>{advice[error instanceof UndertoneError ? error.code : ""] ?? t.errors.other}</p>
          <small lang="en">{messageOf(error)}</small>
        </>
      )}
      {children && <div class="actions">{children}</div>}
    </div>
  );
}
