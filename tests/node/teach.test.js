import assert from "node:assert/strict";
import { test } from "node:test";
import { readRows } from "../../scripts/lib/rows.js";
import { inRoot } from "../../scripts/lib/shell.js";
import { damage, TINY_MODEL } from "../support/fixtures.js";
import { open } from "../support/node.js";

const TICKETS = readRows(inRoot("tests/cases/tickets.jsonl"));

test("teach and classify", async (t) => {
  const { model } = await open(t);
  const taught = await model.teach([...TICKETS, { text: " ", label: "card" }]);

  await t.test("it names its labels, how good it expects to be, and what it left out", () => {
    assert.deepEqual(taught.labels, [...new Set(TICKETS.map(({ label }) => label))]);
    assert.ok(taught.accuracy >= 0.9 && taught.accuracy <= 1);
    assert.deepEqual(taught.skipped, [TICKETS.length]);
    assert.ok(taught.bytes.length < 4000 * taught.labels.length);
  });

  await t.test("posts get a label, also in another language, or `other`", async () => {
    const posts = ["My card never came", "Ich habe mein Passwort vergessen", "The weather is lovely today", "", null];
    const results = await model.classify(posts, { taught });
    const answers = results.map((result) => result.label ?? result.error.code);
    assert.deepEqual(answers, ["card", "password", "other", "unknown", "invalid-input"]);
    assert.equal(results[1].language, "de");
  });

  await t.test("what was taught is taken as bytes, a Blob or a path, also from version 1", async () => {
    const expected = await model.classify("I need a refund", { taught });
    for (const form of [taught.bytes, new Blob([taught.bytes])]) {
      assert.deepEqual(await model.classify("I need a refund", { taught: form }), expected);
    }
    const stored = inRoot("tests/fixtures/version-1.taught");
    assert.equal((await model.classify("I need a refund", { taught: stored })).label, "refund");
  });

  await t.test("a report counts the labels as topics", async () => {
    const rows = ["My card never came, awful", "Still no card after a month!", "They refuse to refund me. Thieves."];
    const report = await model.report(rows, { taught });
    assert.deepEqual(
      report.rows.map((row) => row.taught),
      ["card", "card", "refund"],
    );
    assert.deepEqual([report.topics[0].name, report.topics[0].rows], ["card", [0, 1]]);
  });

  await t.test("bad input is refused by its cause", async () => {
    await assert.rejects(model.classify("Hello", { taught: damage(taught.bytes) }), { code: "invalid-taught" });
    await assert.rejects(model.classify("Hello"), { code: "invalid-option" });
    await assert.rejects(model.teach("card"), { code: "invalid-input" });
    await assert.rejects(model.teach([...TICKETS, { text: "No label" }]), { message: /^examples\[20\]/ });
    await assert.rejects(model.teach(TICKETS.slice(0, 5)), {
      code: "invalid-input",
      message: /every example has the label "card"/,
    });
    await assert.rejects(model.teach(TICKETS, { signal: AbortSignal.abort() }), { code: "aborted" });
    const { model: tiny } = await open(t, { model: inRoot(`.${TINY_MODEL}`) });
    await assert.rejects(tiny.teach(TICKETS), { code: "unsupported-task" });
  });
});
