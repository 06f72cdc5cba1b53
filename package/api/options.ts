// Checks options, for callers without types.

import { UndertoneError } from "../errors.js";
import type { CallOptions, LoadOptions, ReportOptions } from "../types.js";

function expect(holds: boolean, name: string, wanted: string, value: unknown) {
  if (holds) return;
  const shown = typeof value === "number" || typeof value === "string" ? JSON.stringify(value) : typeof value;
  throw new UndertoneError("invalid-option", `${name} must be ${wanted}, not ${shown}.`);
}

function expectStrings(name: string, list: unknown) {
  const holds = Array.isArray(list) && Array.from(list).every((each) => typeof each === "string");
  expect(holds, name, "an array of strings", list);
}

export function checkCallOptions(options: unknown) {
  expect(typeof options === "object" && options !== null, "options", "an object", options);
  const { signal, onProgress, onResult } = options as CallOptions<unknown>;
  expect(!signal || typeof signal.addEventListener === "function", "signal", "an AbortSignal", signal);
  expect(!onProgress || typeof onProgress === "function", "onProgress", "a function", onProgress);
  expect(!onResult || typeof onResult === "function", "onResult", "a function", onResult);
}

export function checkReportOptions(options: ReportOptions) {
  checkCallOptions(options);
  expectStrings("topics", options.topics ?? []);
}

export function checkLoadOptions(options: LoadOptions) {
  checkCallOptions(options);
  const { backend = "auto", workers = 1 } = options;
  expect(["auto", "cpu", "webgpu"].includes(backend), "backend", '"auto", "cpu" or "webgpu"', backend);
  expect(Number.isInteger(workers) && workers >= 0, "workers", "a whole number from 0", workers);
  expectStrings("languages", options.languages ?? []);
}
