// Times one operation through the package, in a page or in Node.

import { median, timed } from "../report.js";
import { OPERATIONS } from "./operations.js";

const rate = async (judge, posts) => (1000 * posts.length) / (await timed(() => judge(posts)));

/** The median milliseconds for one of a batch's last texts. */
export async function timeSentence(judge, batch) {
  const times = [];
  for (const text of batch.slice(-15)) times.push(await timed(() => judge(text)));
  return median(times);
}

/** One language's figures. `judge` takes a text or an array. The batch is what two cores finish in about `seconds`. */
export async function timeLanguage(judge, { batch, long }, seconds) {
  const sentence = await timeSentence(judge, batch);
  return {
    sentence,
    long: await timed(() => judge(long)),
    batch: await rate(judge, batch.slice(0, Math.ceil((2000 * seconds) / sentence))),
  };
}

/** `{ cold, [language]: { sentence, long, batch } }`, with the package's defaults. `picture` holds a file's bytes. */
export async function drive({ name, texts, picture, seconds }) {
  const { verb, options, fields, picture: withPicture } = OPERATIONS[name];
  const image = withPicture ? Uint8Array.from(picture) : undefined;
  const post = (text) => ({ text, image, ...fields });
  let model;
  const judge = (input) => model[verb](Array.isArray(input) ? input.map(post) : post(input), options);
  const results = {
    cold: await timed(async () => {
      model = await (await import("../../dist/index.js")).load();
      await judge(texts.en.batch[0]);
    }),
  };
  for (const [language, own] of Object.entries(texts)) results[language] = await timeLanguage(judge, own, seconds);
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
