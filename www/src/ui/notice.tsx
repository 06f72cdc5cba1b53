// Warnings, and failures with what to do about them.

import type { ComponentChildren } from "preact";
import { type ErrorCode, UndertoneError } from "undertone";
import { count, words } from "../i18n/index.js";
import { messageOf, Problem } from "../problem.js";

export function Notice({ id, children }: { id?: string; children: ComponentChildren }) {
  return (
    <div id={id} class="notice" role="status">
      {children}
    </div>
  );
}

/** The package's errors that may pass. All others would come again. */
const PASSING: ErrorCode[] = ["download-failed", "damaged-model", "engine-crashed", "backend-failed"];

interface Props {
  error: unknown;
  /** Offered only where it can help. */
  retry?: () => void;
  /** Further ways out. */
  children?: ComponentChildren;
}

/** Shows nothing without an error. */
export function ErrorNotice({ error, retry, children }: Props) {
  if (error === undefined) return null;
  const t = words.value;
  const mayPass = error instanceof UndertoneError ? PASSING.includes(error.code) : !(error instanceof Problem);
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
      <div class="actions">
        {retry && mayPass && <button onClick={retry}>{t.app.retry}</button>}
        {children}
      </div>
    </div>
  );
}
