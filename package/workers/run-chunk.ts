// Hands a chunk to a runner, after what it needs first.

import type { Bytes } from "../bytes.js";
import type { HeldChunk, Runner } from "./runner.js";

/** The add-ons and packs that each runner has. A new one, wherever it was started, has none. */
const attached = new WeakMap<Runner, Set<Bytes>>();

export async function runChunk(runner: Runner, { needs, posts, ...task }: HeldChunk): Promise<unknown[]> {
  const { addOns = [], decoder } = needs ?? {};
  for (const addOn of addOns.filter((each) => !attached.get(runner)?.has(each))) {
    await runner.attach(addOn);
    attached.set(runner, new Set(attached.get(runner)).add(addOn));
  }
  const packed = [];
  for (const { image, ...post } of posts) packed.push(image ? { ...post, image: await image.pack() } : post);
  return runner.run({ ...task, posts: packed, decoder });
}
