// The WebGPU benchmark, for both the command and the page.

import { watchGpu } from "../../tests/support/patches.js";
import { against, formatTable, median, timed } from "../report.js";
import { MODELS, onnxruntimeOnGpu, undertoneOnGpu } from "./contenders.js";

export const BATCHES = [1, 32, 256];
const TARGET = 2;
const US = "undertone";

/** Returns its report as text. */
export async function webgpu({ quick = false, onStep }) {
  const adapter = await navigator.gpu?.requestAdapter({ powerPreference: "high-performance" });
  if (!adapter) return "WebGPU: skipped, since this browser offers no adapter.";
  const { vendor, architecture, device, description, isFallbackAdapter } = adapter.info;
  const name = [vendor, architecture, device, description].filter(Boolean).join(" ");
  const software = isFallbackAdapter || /swiftshader|llvmpipe|basic render/i.test(name);
  const notes = [`WebGPU adapter: ${name}`];
  if (software)
    notes.push("This is a software adapter: these times are NOT GPU speed. Only the smallest batch is run.");

  watchGpu();
  onStep?.("Loading the models");
  const judges = await loadJudges(adapter, notes);
  const sentences = await (await fetch(`${MODELS}/sentences.json`)).json();
  const plan = software || quick ? { warmUp: 1, rounds: 2 } : { warmUp: 5, rounds: 20 };
  const rows = [];
  for (const batch of software ? BATCHES.slice(0, 1) : BATCHES) {
    onStep?.(`Timing batches of ${batch}`);
    rows.push(...toRows(batch, await race(judges, sentences.slice(0, batch), plan), software));
  }
  return [...notes, formatTable("Sentences a call, against the fastest of onnxruntime-web's files", rows)].join("\n");
}

/** The peer gets its float files. Its 8-bit one has operations that WebGPU would hand back to the CPU. */
async function loadJudges(adapter, notes) {
  const judges = { [US]: await undertoneOnGpu(), "onnxruntime-web float32": await onnxruntimeOnGpu("model") };
  if (!adapter.features.has("shader-f16")) notes.push("The peer's float16 file is left out: the adapter lacks f16.");
  else if ((await fetch(`${MODELS}/peers/minilm/onnx/model_fp16.onnx`, { method: "HEAD" })).ok)
    judges["onnxruntime-web float16"] = await onnxruntimeOnGpu("model_fp16");
  else notes.push("The peer's float16 file is left out: it could not be downloaded. It may be the faster one.");
  return judges;
}

/** The contenders take turns, so that a GPU that heats up or changes its clock does so for all. */
async function race(judges, texts, { warmUp, rounds }) {
  const { gpu } = globalThis;
  const results = Object.keys(judges).map((name) => ({ name, times: [] }));
  for (let round = -warmUp; round < rounds; round++) {
    for (const result of results) {
      gpu.dispatches = gpu.submits = 0;
      const time = await timed(() => judges[result.name](texts));
      if (round >= 0) result.times.push(time);
      Object.assign(result, { dispatches: gpu.dispatches, submits: gpu.submits });
    }
  }
  return results;
}

function toRows(batch, results, software) {
  const peer = Math.min(...results.filter(({ name }) => name !== US).map(({ times }) => median(times)));
  return results.map(({ name, times, dispatches, submits }) => {
    const ratio = peer / median(times);
    const verdict = software ? "needs a GPU" : against(`${TARGET}x`, ratio >= TARGET);
    return {
      batch: String(batch),
      contender: name,
      "median ms": median(times).toFixed(1),
      dispatches: String(dispatches),
      submits: String(submits),
      speed: `${ratio.toFixed(2)}x`,
      target: name === US ? verdict : "",
    };
  });
}
