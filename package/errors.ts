import type { ErrorCode, Failure } from "./types.js";

/** What `load` and the verbs reject with. */
export class UndertoneError extends Error {
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: { cause?: unknown }) {
    super(message, options);
    // Callers of `fetch` and its like tell an abort by this name.
    this.name = code === "aborted" ? "AbortError" : "UndertoneError";
    this.code = code;
  }
}

export function aborted(signal: AbortSignal): UndertoneError {
  return new UndertoneError("aborted", "The call was aborted.", { cause: signal.reason });
}

export function crashed(cause: unknown): UndertoneError {
  return new UndertoneError("engine-crashed", `The engine stopped: ${messageOf(cause)}`, { cause });
}

export function disposed(): UndertoneError {
  return new UndertoneError("disposed", "The model was disposed.");
}

/** Whether an engine that gave this error is of no further use. */
export function isFatal({ code }: Failure["error"]): boolean {
  return code === "engine-crashed" || code === "backend-failed";
}

/** Whether the fault lies with a model file. */
export function isAboutModel(thrown: unknown): thrown is UndertoneError {
  return thrown instanceof UndertoneError && thrown.code.endsWith("-model");
}

/** Whether the fault lies with a file or a call, and would be the same on any backend. */
export function isAboutInput(thrown: unknown): boolean {
  return isAboutModel(thrown) || (thrown instanceof UndertoneError && /^(invalid|unsupported)-/.test(thrown.code));
}

/** The engine's refusals are plain objects with a code. Whatever else it throws is a crash. */
export function isRefusal(thrown: unknown): thrown is Failure["error"] {
  return typeof (thrown as { code?: unknown } | undefined)?.code === "string";
}

export function isFailure(value: unknown): value is Failure {
  return typeof value === "object" && value !== null && "error" in value;
}

export function refuse(code: ErrorCode, message: string): Failure {
  return { error: { code, message } };
}

/** Errors leave wasm and workers as plain objects, since neither keeps a class. */
export function revive({ code, message }: Failure["error"]): UndertoneError {
  return new UndertoneError(code, message);
}

export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}
