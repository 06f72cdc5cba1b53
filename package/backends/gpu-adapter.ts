// Asks what WebGPU offers here, which takes neither the wasm nor the model.

import { messageOf, UndertoneError } from "../errors.js";

/** Browsers do not flag every emulator as a fallback, and older ones flag the adapter in place of its info. */
const SOFTWARE = /swiftshader|llvmpipe|lavapipe|softpipe|basic render|\bwarp\b|software/i;

/** The adapter that the engine will be given, since it asks in the same way. */
export async function requireAdapter(): Promise<GPUAdapter> {
  const unavailable = (reason: string, cause?: unknown) =>
    new UndertoneError("backend-unavailable", `WebGPU cannot start: ${reason}`, { cause });
  const gpu = (globalThis.navigator as Partial<Navigator> | undefined)?.gpu;
  if (!gpu) throw unavailable("there is no navigator.gpu. Browsers that have it offer it on https and localhost only.");
  const adapter = await gpu.requestAdapter({ powerPreference: "high-performance" }).catch((cause: unknown) => {
    throw unavailable(messageOf(cause), cause);
  });
  if (!adapter) throw unavailable("the browser offers no adapter.");
  return adapter;
}

export function isSoftware(adapter: GPUAdapter): boolean {
  const { vendor, architecture, device, description, isFallbackAdapter } = adapter.info;
  const flagged = isFallbackAdapter || (adapter as { isFallbackAdapter?: boolean }).isFallbackAdapter === true;
  return flagged || SOFTWARE.test([vendor, architecture, device, description].join(" "));
}
