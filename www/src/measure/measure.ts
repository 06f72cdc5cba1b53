// Times the CPU and WebGPU on made-up texts, and compares their answers. The result is in English, for pasting anywhere.

import { type Backend, load, type Model, UndertoneError } from "undertone";

const BATCHES = [1, 32, 256];
/** Each batch is repeated for this long. */
const LEAST_MS = 1000;
/** A batch that would take longer is left out. */
const MOST_MS = 20_000;
/** The backends round differently. */
const MOST_DIFFERENCE = 0.1;

const SUBJECTS = ["The tea", "The room on the second floor", "The staff", "The soup that we ordered first"];
const VERDICTS = ["was great", "was awful", "was good, though it took a while"];
const texts = (count: number) =>
  Array.from(
    { length: count },
    (_, at) => `${SUBJECTS[at % SUBJECTS.length] ?? ""} ${VERDICTS[at % VERDICTS.length] ?? ""}.`,
  );

async function timeBatches(model: Model, signal: AbortSignal): Promise<string> {
  const cells = [];
  let each = 0;
  for (const count of BATCHES) {
    if (each * count > MOST_MS) break;
    const began = performance.now();
    let best = Infinity;
    do {
      const start = performance.now();
      await model.sentiment(texts(count), { signal });
      best = Math.min(best, performance.now() - start);
    } while (performance.now() - began < LEAST_MS);
    each = best / count;
    cells.push(`${best.toFixed(1)} ms for ${String(count)}`);
  }
  return cells.join("; ");
}

async function measureOn(backend: Backend, file: File | undefined, signal: AbortSignal) {
  const model = await load({ model: file, backend, signal });
  try {
    const results = await model.sentiment(texts(SUBJECTS.length), { signal });
    const chances = results.flatMap((result) => ("error" in result ? NaN : Object.values(result.probabilities ?? {})));
    return { chances, times: await timeBatches(model, signal) };
  } finally {
    model.dispose();
  }
}

async function adapterName(): Promise<string> {
  const info = (await navigator.gpu.requestAdapter({ powerPreference: "high-performance" }))?.info;
  const name = [info?.vendor, info?.architecture, info?.description].filter(Boolean).join(" ");
  return info?.isFallbackAdapter ? `${name} (in software, so its times are no GPU's speed)` : name;
}

/** `file` is the user's own model, if that is in use. */
export async function measure(file: File | undefined, signal: AbortSignal): Promise<string> {
  const cpu = await measureOn("cpu", file, signal);
  const lines = [navigator.userAgent, `CPU, ${String(navigator.hardwareConcurrency)} cores: ${cpu.times}`];
  try {
    const gpu = await measureOn("webgpu", file, signal);
    const gap = Math.max(0, ...gpu.chances.map((chance, at) => Math.abs(chance - (cpu.chances[at] ?? NaN))));
    const verdict = gap < MOST_DIFFERENCE ? "They agree" : "They DISAGREE";
    lines.push(`WebGPU, ${await adapterName()}: ${gpu.times}`, `${verdict}: probabilities within ${gap.toFixed(3)}`);
  } catch (error) {
    if (!(error instanceof UndertoneError) || !error.code.startsWith("backend-")) throw error;
    lines.push(`WebGPU: ${error.message}`);
  }
  return lines.join("\n");
}
