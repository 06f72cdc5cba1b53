import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { inRoot } from "../../scripts/lib/shell.js";
import { file } from "./support/files.js";
import { analyse, exported, openPage, openTable, reported, shown, texts } from "./support/page.js";

const caseFile = (name, moreRows = "") =>
  file(`${name}.csv`, readFileSync(inRoot("tests/cases/reports", `${name}.csv`), "utf8") + moreRows);

async function edit(page, theme, act) {
  await page
    .locator("#theme-bars .subject", { has: page.locator(".name", { hasText: theme }) })
    .getByText("Edit")
    .click();
  await act();
  await page.waitForSelector("#report-title:focus");
  await reported(page);
}

test("the report on the field cases", async (t) => {
  const { page } = await openPage(t, { view: "file" });
  page.on("dialog", (dialog) => dialog.accept());
  async function report(name, moreRows) {
    await openTable(page, caseFile(name, moreRows));
    await analyse(page);
  }

  await t.test("the Shop preset keeps most late parcels apart from service", async () => {
    await report("late-is-not-service");
    // The true counts are 24 and 15.
    const [delivery, service] = (await texts(page, "#topic-bars .value")).map(Number);
    assert.ok(delivery >= 23 && delivery <= 24 && service >= 15 && service <= 20, `${delivery}, ${service}`);
  });

  await t.test("a stray date is named, and does not overturn the trend", async () => {
    await report("stray-year");
    assert.match(await page.textContent("#strays"), /2052/);
    assert.equal(await page.textContent("#trend strong"), "Getting worse");
  });

  await t.test("a product that worsens is named without a click", async () => {
    await report("one-product-worsens");
    assert.match(await page.textContent("#trend"), /Getting worse: Product H/);
  });

  await t.test("the headline is the largest complaint, and all bars share its scale", async () => {
    await report("unlisted-top-complaint");
    assert.match(await page.textContent("#worst"), /battery.*: 40$/i);
    const scales = await page.$$eval(".bar", (bars) =>
      bars.flatMap((bar) => {
        const widths = [...bar.querySelectorAll(".track > *")].map((part) => part.getBoundingClientRect().width);
        return (widths[0] + widths[1]) / Number(bar.querySelector(".value").textContent) || [];
      }),
    );
    assert.ok(scales.length > 2 && Math.max(...scales) / Math.min(...scales) < 1.02, String(scales));
  });

  await t.test("a theme's reviews have their clause marked", async () => {
    await page.click("#theme-bars .bar");
    await shown(page, "#quotes li mark", /battery/i);
    await page.keyboard.press("Escape");
  });

  await t.test("a theme can be renamed, merged, dropped and made a topic, and an edit undone", async () => {
    await report("unlisted-top-complaint", "It keeps signing me out\r\nI cannot log in\r\n".repeat(3));
    const [[first, second], sizes] = [await texts(page, "#theme-bars .name"), await texts(page, "#theme-bars .value")];
    await edit(page, first, async () => {
      await page.fill("#theme-name", "<b>Battery</b>");
      await page.keyboard.press("Enter");
    });
    await shown(page, "#worst strong", "<b>Battery</b>");
    await edit(page, second, () => page.click("#merge"));
    await shown(page, "#theme-bars .value", String(Number(sizes[0]) + Number(sizes[1])));
    await page.click("#undo");
    await edit(page, second, () => page.click("#drop"));
    await page.locator("#theme-bars .name", { hasText: second }).waitFor({ state: "detached" });
    await edit(page, "Battery", () => page.click("#make-topic"));
    await shown(page, "#topic-bars .bar", /Battery.*40/);
  });

  await t.test("a saved report opens as it was left, and the new topic waits for the next file", async () => {
    const figures = () => texts(page, "#headlines, .bar, #split");
    const [before, saved] = [await figures(), await exported(page, "json")];
    await page.reload();
    await openTable(page, file(saved.name, saved.bytes));
    await reported(page);
    assert.deepEqual(await figures(), before);
    await page.click("#topic-bars .bar");
    await shown(page, "#quotes-range", "of 40");
    await page.keyboard.press("Escape");
    await openTable(page, caseFile("slow-climb"));
    assert.match(await page.inputValue("#topics"), /, <b>Battery<\/b>$/);
  });

  await t.test("a report that the command wrote opens with its quotes", async () => {
    await openTable(page, file("report.json", readFileSync(inRoot("tests/fixtures/report-1.json"))));
    await reported(page);
    await page.click("#theme-bars .bar");
    await shown(page, "#quotes .notice", "only its quotes");
    assert.ok((await page.locator("#quotes li").count()) > 0);
  });
});
