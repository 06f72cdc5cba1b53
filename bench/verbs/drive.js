// Times one operation through the package, in a page or in Node.

import { median, timed } from "../report.js";
import { OPERATIONS } from "./operations.js";

/** As much of a batch as two cores finish in about `seconds`, where one post takes `ms`. */
export const within = (batch, seconds, ms) => batch.slice(0, Math.ceil((2000 * seconds) / ms));

const rate = async (judge, posts) => (1000 * posts.length) / (await timed(() => judge(posts)));

/** `{ cold, [language]: { sentence, long, batch } }`, with the package's defaults. `picture` holds a file's bytes. */
export async function drive({ name, texts, picture, seconds }) {
  const { verb, options, fields, picture: withPicture } = OPERATIONS[name];
  const image = withPicture ? Uint8Array.from(picture) : undefined;
  const post = (text) => ({ text, image, ...fields });
  let model;
  const judge = (posts) => model[verb](posts, options);
  const results = {
    cold: await timed(async () => {
      model = await (await import("../../dist/index.js")).load();
      await judge(post(texts.en.batch[0]));
    }),
  };
  for (const [language, { batch, long }] of Object.entries(texts)) {
    const times = [];
    for (const text of batch.slice(-15)) times.push(await timed(() => judge(post(text))));
    results[language] = {
      sentence: median(times),
      long: await timed(() => judge(post(long))),
      batch: await rate(judge, within(batch, seconds, median(times)).map(post)),
    };
  }
  model.dispose();
  return results;
}

/** Milliseconds for one call, after a short one. */
export async function once({ verb, posts }) {
  const model = await (await import("../../dist/index.js")).load({ workers: 1 });
  await model[verb]("Fine.");
  return { ms: await timed(() => model[verb](posts)).finally(model.dispose) };
}

/** Posts a second with each number of workers. */
export async function spread({ posts, workers }) {
  const rates = [];
  for (const count of workers) {
    const model = await (await import("../../dist/index.js")).load({ workers: count });
    rates.push(await rate(model.sentiment, posts).finally(model.dispose));
  }
  return rates;
}
