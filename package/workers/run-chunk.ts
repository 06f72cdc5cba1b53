// Hands a chunk to a runner, after what it needs first.

import type { Bytes } from "../bytes.js";
import type { HeldChunk, Runner } from "./runner.js";

/** The add-ons that each runner has. A new one, wherever it was started, has none. */
const attached = new WeakMap<Runner, Set<Bytes>>();

export async function runChunk(runner: Runner, { needs, posts, ...task }: HeldChunk): Promise<unknown[]> {
  const { addOn, decoder } = needs ?? {};
  if (addOn && !attached.get(runner)?.has(addOn)) {
    await runner.attach(addOn);
    attached.set(runner, new Set(attached.get(runner)).add(addOn));
  }
  const packed = [];
  for (const { image, ...post } of posts) packed.push(image ? { ...post, image: await image.pack() } : post);
  return runner.run({ ...task, posts: packed, decoder });
}
