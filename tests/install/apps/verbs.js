// What every app here does with the installed package.

import { load } from "undertone";

/** A GIF of one pixel. */
const PICTURE = "R0lGODlhAQABAIAAAP+AAAAAACwAAAAAAQABAAACAkQBADs=";

/** The answers of three verbs, as JSON. They take every file of the package but the other SIMD build. */
export async function runVerbs() {
  const model = await load();
  const text = "The pasta was superb but the waiter ignored us.";
  const image = Uint8Array.from(atob(PICTURE), (byte) => byte.charCodeAt(0));
  const calls = [model.sentiment(text), model.aspects(text), model.sarcasm(text), model.sentiment({ text, image })];
  // Which regions of one flat colour stand out is a matter of rounding.
  const countRegions = (key, value) => (key === "regions" ? value.length : value);
  return JSON.stringify(await Promise.all(calls).finally(model.dispose), countRegions);
}
