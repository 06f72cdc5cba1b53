// Feeds a store's texts to the model, and the findings back.

import type { Model } from "undertone";
import { type Answers, type Finding, toFinding } from "../table/finding.js";
import type { RemoteStore } from "../table/remote.js";
import type { Job, PendingPost, Progress } from "../table/store.js";

/** In characters: enough to fill several workers or a GPU, and little enough to handle in a few milliseconds. */
const BATCH = 24_000;
/** With a second batch under way, no worker waits while the next is fetched. */
const LANES = 2;
const REPORT_MS = 400;

interface Feed {
  store: RemoteStore;
  model: Model;
  job: Job;
  signal: AbortSignal;
  onProgress: (progress: Progress) => void;
}

/** Analyses the texts that have no finding yet. Whatever ends it, the findings so far are recorded. */
export async function feed({ store, model, job, signal: cancelled, onProgress }: Feed): Promise<void> {
  const failed = new AbortController();
  const signal = AbortSignal.any([cancelled, failed.signal]);
  const ready: [number, Finding][] = [];
  const report = async () => {
    onProgress(await store.call("record", ready.splice(0)));
  };

  // One request at a time, so that no two lanes get the same texts.
  let turn = Promise.resolve({ from: 0, batch: [] as PendingPost[] });
  const next = () =>
    (turn = turn.then(async ({ from }) => {
      const batch = await store.call("pending", from, BATCH);
      return { from: (batch.at(-1)?.id ?? Infinity) + 1, batch };
    }));

  async function lane() {
    for (let { batch } = await next(); batch.length > 0; { batch } = await next()) {
      await judge(model, job, batch, signal, (id, finding) => ready.push([id, finding]));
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
    failed.abort();
    clearInterval(timer);
    await reporting;
    await report();
  }
}

/** Passes on each text's finding as soon as all of its answers are in. */
async function judge(
  model: Model,
  { topics, find }: Job,
  batch: PendingPost[],
  signal: AbortSignal,
  onFinding: (id: number, finding: Finding) => void,
) {
  const posts = batch.map(({ post }) => post);
  const gathered: { id: number; answers: Partial<Answers> }[] = batch.map(({ id }) => ({ id, answers: {} }));
  const expected = 1 + Number(topics.length > 0) + Number(find);
  const into = <Part extends keyof Answers>(part: Part) => ({
    signal,
    onResult(result: Answers[Part], index: number) {
      const entry = gathered[index];
      if (!entry) return;
      entry.answers[part] = result;
      if (Object.keys(entry.answers).length === expected)
        onFinding(entry.id, toFinding(entry.answers as Answers, topics));
    },
  });
  const withTopics = posts.map((post) => ({ ...post, aspects: topics }));
  await Promise.all([
    model.sentiment(posts, into("sentiment")),
    topics.length > 0 && model.aspects(withTopics, into("topic")),
    find && model.aspects(posts, into("found")),
  ]);
}
