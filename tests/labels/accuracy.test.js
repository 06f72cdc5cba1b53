// Accuracy on real reviews, where a folder of data sets lies beside the checkout.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { after, test } from "node:test";
import { load } from "undertone";
import { readRows } from "../../scripts/lib/rows.js";
import { inRoot } from "../../scripts/lib/shell.js";

const ROWS = 300;

const model = await load();
after(model.dispose);

for (const name of ["sst2/dev.jsonl", "chnsenticorp/test.jsonl", "aivivn-2019/test.jsonl"]) {
  const file = inRoot("../shared/data", name);
  test(`the sign of the score is right on 85% of ${name}`, { skip: !existsSync(file) && "no data" }, async (t) => {
    const all = readRows(file);
    const rows = Array.from({ length: ROWS }, (_, index) => all[Math.floor((index * all.length) / ROWS)]);
    const results = await model.sentiment(rows.map(({ text }) => text));
    const right = rows.filter(({ label }, index) => results[index].score * (label === "positive" ? 1 : -1) > 0);
    t.diagnostic(`${right.length} of ${ROWS}`);
    assert.ok(right.length >= 0.85 * ROWS);
  });
}
