import { load, type Model } from "undertone";
import { byId, create } from "./dom.js";
import { examples } from "./examples.js";
import { type Analysis, hideResult, showResult } from "./result.js";
import { clearError, endProgress, showError, showProgress } from "./status.js";

const input = byId("text", HTMLTextAreaElement);
let model: Model | undefined;
let latest: AbortController | undefined;

async function analyse(model: Model, text: string, signal: AbortSignal): Promise<Analysis> {
  const began = performance.now();
  const [sentiment, found] = await Promise.all([
    model.sentiment(text, { signal }),
    model.tasks.includes("aspects") ? model.aspects(text, { signal }) : { aspects: [] },
  ]);
  return { text, sentiment, aspects: found.aspects, backend: model.backend, milliseconds: performance.now() - began };
}

/** Each change aborts the work for the one before, so that a late answer never replaces a newer one. */
async function update() {
  if (!model) return;
  latest?.abort();
  const { signal } = (latest = new AbortController());
  clearError();
  try {
    if (input.value.trim() === "") hideResult();
    else showResult(await analyse(model, input.value, signal));
  } catch (error) {
    if (signal.aborted) return;
    hideResult();
    showError(error);
  }
}

// Until an input method commits, the box holds pinyin or Telex keystrokes, not the user's words.
input.addEventListener("input", (event) => {
  if (!event.isComposing) void update();
});
input.addEventListener("compositionend", () => void update());

for (const { lang, name, text } of examples) {
  const button = create("button", name);
  button.lang = lang;
  button.addEventListener("click", () => {
    input.value = text;
    void update();
  });
  byId("examples", HTMLElement).append(button);
}

try {
  model = await load({ onProgress: showProgress });
  void update();
} catch (error) {
  showError(error, "Check your connection and reload the page.");
} finally {
  endProgress();
}
