// Download progress and errors.

import { type LoadProgress, UndertoneError } from "undertone";
import { byId } from "./dom.js";

const loading = byId("loading", HTMLElement);
const progress = byId("progress", HTMLProgressElement);
const error = byId("error", HTMLElement);

export function showProgress({ loaded, total }: LoadProgress) {
  if (total === 0) return;
  progress.value = loaded / total;
  const text = `Loading the model (${(total / 1e6).toFixed(0)} MB, kept for your next visit)`;
  const label = byId("loading-text", HTMLElement);
  // A screen reader would say it again after each change.
  if (label.textContent !== text) label.textContent = text;
}

export function endProgress() {
  loading.hidden = true;
}

export function showError(thrown: unknown, advice = "") {
  error.textContent = `${thrown instanceof UndertoneError ? thrown.message : String(thrown)} ${advice}`;
  error.hidden = false;
}

export function clearError() {
  error.hidden = true;
}
