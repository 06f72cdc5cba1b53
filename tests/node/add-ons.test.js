import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { inRoot } from "../../scripts/lib/shell.js";
import { assertSarcasm, COMMENT, MODEL_PATH, reviews, TEXTS, TINY_MODEL } from "../support/fixtures.js";
import { open } from "../support/node.js";
import { CAPTION, SCENE } from "../support/pictures/index.js";

const PICTURED = { text: CAPTION, image: SCENE };
const both = (model) => Promise.all([model.sarcasm(COMMENT), model.sentiment(PICTURED)]);

test("each add-on is read on its first use, once, and changes no other result", async (t) => {
  const files = [];
  const onProgress = ({ file }) =>
    files.push(...(/^(core|sarcasm|picture)-/.exec(path.basename(file))?.slice(1) ?? []));
  const { model } = await open(t, { onProgress });
  const before = await model.sentiment(TEXTS);
  await model.sarcasm([]);
  assert.deepEqual(files, ["core"]);
  await Promise.all([model.sarcasm(COMMENT), model.sarcasm(TEXTS)]);
  assert.deepEqual(files, ["core", "sarcasm"]);
  await both(model);
  await both(model);
  assert.deepEqual(files, ["core", "sarcasm", "picture"]);
  assert.deepEqual(await model.sentiment(TEXTS), before);
});

test("they apply to the shipped core when it is passed as a file, and to no other model", async (t) => {
  const { model: shipped } = await open(t);
  const { model: passed } = await open(t, { model: readFileSync(MODEL_PATH), workers: 0 });
  assert.deepEqual([passed.tasks, passed.pictures], [shipped.tasks, true]);
  assert.deepEqual(await both(passed), await both(shipped));

  const { model: own } = await open(t, { model: inRoot(`.${TINY_MODEL}`) });
  assert.deepEqual([own.tasks.includes("sarcasm"), own.pictures], [false, false]);
  await assert.rejects(own.sarcasm(COMMENT), { code: "unsupported-task" });
  await assert.rejects(own.sentiment(PICTURED), { code: "unsupported-task" });
  await assert.rejects(open(t, { model: inRoot("models/sarcasm.safetensors") }), { code: "unsupported-model" });
});

test("further workers and those that replace dead ones get them", async (t) => {
  const { model, workers } = await open(t, { workers: 2 });
  const expected = await both(model);
  (await model.sarcasm(reviews(300))).forEach(assertSarcasm);
  assert.equal(workers.length, 2);
  await Promise.all(workers.map((worker) => worker.terminate()));
  assert.deepEqual(await both(model), expected);
});

test("dispose rejects the calls that wait for them", async (t) => {
  const { model } = await open(t);
  const calls = [model.sarcasm(COMMENT), model.sentiment(PICTURED)];
  model.dispose();
  await Promise.all(calls.map((call) => assert.rejects(call, { code: "disposed" })));
});
