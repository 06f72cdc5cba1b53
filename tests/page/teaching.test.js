import assert from "node:assert/strict";
import { test } from "node:test";
import Papa from "papaparse";
import { readRows } from "../../scripts/lib/rows.js";
import { inRoot } from "../../scripts/lib/shell.js";
import { file } from "./support/files.js";
import { alerted, analyse, exported, openPage, openTable, reported, shown, texts } from "./support/page.js";

const csv = (name, rows) => file(name, Papa.unparse(rows));
const REVIEWS = [
  "The parcel came three weeks late.",
  "Delivery was slow and the courier was rude.",
  "It broke on the second day.",
  "Far too expensive for what it is.",
  "Lovely, and it came early.",
].map((review) => ({ review }));

test("teaching in the page", async (t) => {
  const { page } = await openPage(t, { view: "file" });
  page.on("dialog", (dialog) => dialog.accept());
  const counts = async () => {
    const [names, values] = [await texts(page, "#topic-bars .name"), await texts(page, "#topic-bars .value")];
    return Object.fromEntries(names.map((name, index) => [name, Number(values[index])]));
  };

  await t.test("marks change the counts at once, and are saved for the next file", async () => {
    await openTable(page, csv("march.csv", REVIEWS));
    await analyse(page);
    const before = await counts();
    await page.click("#correct");
    const topic = await page.textContent("#matter option:checked");
    assert.ok(before[topic] > 0 && before[topic] < REVIEWS.length);
    for (let marked = 1; marked <= REVIEWS.length; marked++) {
      await page.click("#offered[aria-busy=false] .topic-marks >> text=Yes");
      await shown(page, "#marked-count", `Marked: ${marked}`);
    }
    await shown(page, "#corrector", "Every review has been marked");
    await page.keyboard.press("Escape");
    await reported(page);
    assert.equal((await counts())[topic], REVIEWS.length);

    const { name, bytes } = await exported(page, "taught");
    assert.ok(!bytes.includes("parcel"));
    await openTable(page, csv("april.csv", REVIEWS.slice(1)));
    await page.setInputFiles("#taught-file", file("notes.taught", "Buy more tea."));
    await alerted(page, /taught/);
    await page.setInputFiles("#taught-file", file(name, bytes));
    await shown(page, "#taught-name", topic);
    await analyse(page);
    assert.equal((await counts())[topic], REVIEWS.length - 1);
  });

  await t.test("a partly filled column is completed, and exported with its confidence", async () => {
    const open = ["My card never came", "I need a refund", "The weather is lovely today"];
    const rows = [...readRows(inRoot("tests/cases/tickets.jsonl")), ...open.map((text) => ({ text, label: "" }))];
    await openTable(page, csv("tickets.csv", rows));
    await page.click("#fill");
    await page.waitForSelector("#filled");
    assert.match(await page.textContent("#expected"), /Labels learned: 4\..* \d+%/);
    const { data } = Papa.parse((await exported(page, "labels-csv")).bytes.toString(), { skipEmptyLines: true });
    assert.deepEqual(data[0], ["text", "label", "label (completed)", "Confidence"]);
    assert.deepEqual(data[1].slice(1), ["card", "card", ""]);
    const filled = data.slice(-open.length);
    assert.deepEqual(
      filled.map((row) => row[2]),
      ["card", "refund", "other"],
    );
    assert.ok(filled.every((row) => row[1] === "" && row[3] > 0 && row[3] <= 1));
  });
});
