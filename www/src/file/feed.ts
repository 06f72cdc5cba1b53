// Feeds a store's texts to the model, and the findings back.

import { type Failure, type Model, UndertoneError } from "undertone";
import { withAddOn } from "../model.js";
import type { Answer, PendingPost, Progress } from "../table/queue.js";
import type { RemoteStore } from "../table/remote.js";

/** In characters: enough to fill several workers or a GPU, and little enough to handle in a few milliseconds. */
const BATCH = 24_000;
/** With a second batch under way, no worker waits while the next is fetched. */
const LANES = 2;
const REPORT_MS = 400;

interface Feed {
  store: RemoteStore;
  model: Model;
  topics: string[];
  signal: AbortSignal;
  onProgress: (progress: Progress) => void;
}

/** A row whose language pack did not arrive can be read later, so it stops the work in place of being left out. */
export function requirePack({ error }: Failure) {
  if (error.language !== undefined) throw new UndertoneError(error.code, error.message);
}

/** Analyses the texts that have no finding yet. Whatever ends it, the findings so far are recorded. */
export async function feed({ store, model, topics, signal: cancelled, onProgress }: Feed): Promise<void> {
  const work = new AbortController();
  const { signal } = work;
  const stop = () => {
    work.abort();
  };
  if (cancelled.aborted) stop();
  cancelled.addEventListener("abort", stop);
  const ready: Answer[] = [];
  const report = async () => {
    onProgress(await store.call("record", ready.splice(0)));
  };

  // One request at a time, so that no two lanes get the same texts.
  let turn = Promise.resolve({ from: 0, batch: [] as PendingPost[] });
  const next = () =>
    (turn = turn.then(async ({ from }) => {
      const batch = await store.call("pending", from, BATCH);
      return { from: (batch.at(-1)?.row ?? Infinity) + 1, batch };
    }));

  async function lane() {
    for (let { batch } = await next(); batch.length > 0; { batch } = await next()) {
      const onResult = (result: Answer[1], index: number) => {
        if ("error" in result) requirePack(result);
        ready.push([batch[index]?.row ?? NaN, result]);
      };
      const posts = batch.map(({ post }) => ({ ...post, aspects: topics }));
      await withAddOn(model.findings(posts, { signal, onResult }));
    }
  }

  let reporting = Promise.resolve();
  const timer = setInterval(() => {
    // A store that has stopped also fails the last report, below.
    reporting = reporting.then(() => (ready.length > 0 ? report() : undefined)).catch(() => undefined);
  }, REPORT_MS);
  try {
    await Promise.all(Array.from({ length: LANES }, lane));
  } catch (error) {
    if (!cancelled.aborted) throw error;
  } finally {
    stop();
    clearInterval(timer);
    await reporting;
    await report();
  }
}
