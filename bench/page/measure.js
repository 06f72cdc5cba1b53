// The measurements that run in the page.

import { timed } from "../report.js";
import { timeSentence } from "../verbs/drive.js";
import { contenders } from "./contenders.js";

export { drive, spread } from "../verbs/drive.js";
export { webgpu } from "./webgpu.js";

/** Short enough that a slow spell of the machine falls on all contenders; long enough to keep CPU caches warm. */
const TURN = 10;

/** Milliseconds for each text, one call each: `{ [kind]: { [contender]: times } }`. The first texts only warm up. */
export async function race({ names, texts, warmUp }) {
  const judges = {};
  for (const name of names) judges[name] = await contenders[name]();
  const times = {};
  for (const [kind, all] of Object.entries(texts)) {
    times[kind] = Object.fromEntries(names.map((name) => [name, []]));
    for (let first = 0; first < all.length; first += TURN) {
      const order = names.map((_, index) => names[(index + first / TURN) % names.length]);
      for (const name of order) {
        for (const text of all.slice(first, first + TURN))
          times[kind][name].push(await timed(() => judges[name](text)));
      }
    }
    for (const name of names) times[kind][name].splice(0, warmUp);
  }
  return times;
}

/** Milliseconds from before the library is imported to its first answer. */
export function firstAnswer({ name, text }) {
  return timed(async () => (await contenders[name]())(text));
}

/** What `drive` measures, as far as transformers.js has it: short English texts. One text a call, without padding. */
export async function drivePeer({ texts: { en }, seconds }) {
  let judge;
  const cold = await timed(async () => (judge = await contenders["transformers.js DistilBERT"]())(en.batch[0]));
  const [times, end] = [[], performance.now() + 1000 * seconds];
  for (const text of en.batch) if (performance.now() < end) times.push(await timed(() => judge(text)));
  const sentence = await timeSentence(judge, en.batch);
  return { cold, en: { sentence, batch: (1000 * times.length) / times.reduce((a, b) => a + b) } };
}

/** Bytes of wasm memory after loading, and after each workload. The engine runs here, as it would in a worker. */
export async function memory(workloads) {
  (await import("/tests/support/patches.js")).watchMemories();
  const sentiment = await contenders.undertone({ workers: 0 });
  const size = () => globalThis.memories[0].deref().buffer.byteLength;
  const sizes = { loading: size() };
  for (const [name, posts] of Object.entries(workloads)) {
    await sentiment(posts);
    sizes[name] = size();
  }
  return sizes;
}
