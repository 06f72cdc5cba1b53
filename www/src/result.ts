// Draws the answer for one text.

import type { Aspect, Backend, Sentiment } from "undertone";
import { byId, create } from "./dom.js";

export interface Analysis {
  text: string;
  sentiment: Sentiment;
  aspects: Aspect[];
  backend: Backend;
  milliseconds: number;
}

const BACKENDS: Record<Backend, string> = { cpu: "CPU (WebAssembly)", webgpu: "GPU (WebGPU)" };

const section = byId("result", HTMLElement);

export function hideResult() {
  section.hidden = true;
}

export function showResult({ text, sentiment, aspects, backend, milliseconds }: Analysis) {
  const verdict = byId("verdict", HTMLElement);
  verdict.textContent =
    sentiment.label === "unknown" ? "Unknown: nothing here that the model can read" : sentiment.label;
  verdict.dataset.label = sentiment.label;
  byId("probabilities", HTMLElement).replaceChildren(
    ...Object.entries(sentiment.probabilities ?? {}).map(probabilityRow),
  );
  byId("marked", HTMLElement).replaceChildren(marked(text, aspects));
  byId("timing", HTMLElement).textContent = `${milliseconds.toFixed(0)} ms on the ${BACKENDS[backend]}`;
  section.hidden = false;
}

function probabilityRow([label, probability]: [string, number]) {
  const percent = `${(100 * probability).toFixed(0)}%`;
  const bar = create("div");
  bar.className = "bar";
  bar.style.width = percent;
  const row = create("div", create("span", label), bar, create("span", percent));
  row.className = "probability";
  row.dataset.label = label;
  return row;
}

/** The text with a `<mark>` around each aspect. Found aspects come in the text's order. */
function marked(text: string, aspects: Aspect[]) {
  const fragment = new DocumentFragment();
  let position = 0;
  for (const { start, end, label } of aspects) {
    if (start === null || end === null || start < position) continue;
    const mark = create("mark", text.slice(start, end));
    mark.dataset.label = mark.title = label;
    fragment.append(text.slice(position, start), mark);
    position = end;
  }
  fragment.append(text.slice(position));
  return fragment;
}
