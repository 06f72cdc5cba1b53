// Times a backend on made-up posts, and tells from that how long other work would take.

import { Call } from "../scheduling/call.js";
import { NO_OPTIONS, runCall, type Scheduler } from "../scheduling/scheduler.js";

/** Milliseconds that one runner needs for work of this cost. */
type Estimate = (cost: number) => number;

/** Posts in the larger probe: the CPU is at its full speed with a few, while a GPU takes a whole pass to fill. */
const FULL_LOAD = { cpu: 8, webgpu: 48 };

/** The best counts, which leaves out the start of the worker, the compiling of shaders and most disturbances. */
const ROUNDS = 3;

export async function measure(scheduler: Scheduler, verb: string): Promise<Estimate> {
  const small = await probe(scheduler, verb, 1);
  const large = await probe(scheduler, verb, FULL_LOAD[scheduler.backend]);
  const slope = Math.max(large.time - small.time, 0) / (large.cost - small.cost);
  return (cost) =>
    cost < large.cost ? small.time + slope * Math.max(cost - small.cost, 0) : (large.time * cost) / large.cost;
}

async function probe(scheduler: Scheduler, verb: string, count: number) {
  const posts = Array.from({ length: count }, () => ({ text: "The tea was great but the room was awful." }));
  const best = { cost: 0, time: Infinity };
  for (let round = 0; round < ROUNDS; round++) {
    const call = new Call({ verb, options: NO_OPTIONS }, posts, {});
    best.cost = call.remaining;
    const began = performance.now();
    await runCall(scheduler, call);
    best.time = Math.min(best.time, performance.now() - began);
  }
  return best;
}
