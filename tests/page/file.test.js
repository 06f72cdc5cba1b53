import assert from "node:assert/strict";
import { test } from "node:test";
import Papa from "papaparse";
import { readSheet } from "read-excel-file/node";
import { tinyReviews } from "../support/fixtures.js";
import { caseFile, file, routingModel, tinyModel, workbook } from "./support/files.js";
import {
  alerted,
  analyse,
  chosen,
  exported,
  openPage,
  openTable,
  periodRows,
  reported,
  shown,
  texts,
  transfer,
  useModel,
} from "./support/page.js";

const ROWS = [
  ["Order", "Placed", "Product", "Review"],
  ["001", "02/01/2025", "Shirt", "Excellent quality, I love it."],
  ["002", "03/01/2025", "Jacket", "Wonderful jacket, thank you!"],
  ["003", "04/03/2025", "Shirt", "Terrible. The delivery was very slow."],
  ["004", "05/03/2025", "Jacket", "=1+1 <img src=x> Awful, the delivery was late."],
  ["005", "06/03/2025", "Shirt", "Horrible quality.\nIt fell apart."],
  ["006", "someday", "Shirt", "Perfect, I am very happy."],
  ["007", "07/03/2025", "Shirt", null],
];

test("from a workbook to a report", async (t) => {
  const { page } = await openPage(t, { view: "file" });
  const sheets = { About: [["Our shop"]], Reviews: [["Spring reviews"], [], ...ROWS] };
  await openTable(page, file("shop.xlsx", await workbook(sheets)));

  await t.test("the sheet and the columns are proposed", async () => {
    const proposed = ["#sheet", "#text-column", "#date-column", "#group-column"].map((select) => chosen(page, select));
    assert.deepEqual(await Promise.all(proposed), ["Reviews", "Review", "Placed", "Product"]);
    assert.equal(await page.textContent("#row-count"), "Rows: 7");
  });

  await t.test("ambiguous dates are asked about, and unreadable ones named", async () => {
    assert.match(await page.textContent("#date-order"), /What does 02\/01\/2025 mean/);
    assert.ok(await page.isDisabled("#start"));
    await page.click("text=Day first (January 2, 2025)");
    await shown(page, "#unread-dates", "“someday” in row 9");
  });

  await t.test("edited topics are ranked by their complaints, and the months counted", async () => {
    await page.click("#presets >> text=Hotel");
    assert.match(await page.inputValue("#topics"), /^bed, /);
    await page.fill("#topics", `price, ${"x".repeat(201)}`);
    await shown(page, "[role=status]", "is longer than 200 characters");
    assert.ok(await page.isDisabled("#start"));
    await page.fill("#topics", "quality，delivery, Delivery,");
    await analyse(page);
    assert.deepEqual(await texts(page, "#topic-bars .name"), ["delivery", "quality"]);
    assert.deepEqual(await texts(page, "#split .label-count"), ["Negative 3 · 50%", "Positive 3 · 50%"]);
    assert.deepEqual(await periodRows(page), ["Mar 2025 3 3 100%", "Feb 2025 0 0 –", "Jan 2025 2 0 0%"]);
    assert.match(await page.textContent("#theme-bars .name"), /delivery/);
    assert.match(await page.textContent("#unread"), /: 1$/);
  });

  await t.test("each kind of bar opens its reviews, as text", async () => {
    const { width, height } = await page.locator(".chart canvas").boundingBox();
    const bars = [
      ["#topic-bars .bar", [2, 3]],
      ["#split .label-count >> nth=1", [0, 1, 5]],
      ["#periods >> text=Mar 2025", [2, 3, 4]],
      [".chart canvas", [2, 3, 4], { x: 0.85 * width, y: 0.5 * height }],
    ];
    for (const [bar, rows, position] of bars) {
      await page.click(bar, { position });
      await page.waitForSelector("#quotes li");
      assert.deepEqual((await texts(page, "#quotes .marked")).sort(), rows.map((row) => ROWS[row + 1][3]).sort());
      await page.keyboard.press("Escape");
      await page.waitForSelector("#quotes", { state: "detached" });
    }
  });

  await t.test("the group, the subject and the dates' order change the figures without a new run", async () => {
    await page.selectOption("#group", { label: "Shirt (5)" });
    await page.selectOption("#subject", { label: "delivery" });
    await shown(page, "#report[aria-busy=false] #periods h3", "delivery");
    assert.deepEqual(await periodRows(page), ["Mar 2025 2 1 50%", "Feb 2025 0 0 –", "Jan 2025 1 0 0%"]);
    await page.click("text=Month first");
    await shown(page, "#periods tbody", "Jun 2025");
  });

  await t.test("results are not dropped without asking, nor the group on leaving the view", async () => {
    const asked = page.waitForEvent("dialog").then((dialog) => dialog.dismiss().then(() => dialog.message()));
    await page.click("#change");
    assert.match(await asked, /not been exported/);
    await page.click("nav >> text=Try it");
    await page.click("nav >> text=Analyse a file");
    await reported(page);
    assert.deepEqual([await chosen(page, "#group"), await chosen(page, "#subject")], ["Shirt (5)", "delivery"]);
  });

  await t.test("a wrong file leaves the report alone, and a right one asks first", async () => {
    const asked = [];
    const refuse = (dialog) => asked.push(dialog.message()) && dialog.dismiss();
    page.on("dialog", refuse);
    for (const [wrong, cause] of [
      [file("notes.pdf", "%PDF-1.7"), "This kind of file"],
      [file("header.csv", "date,review"), "empty"],
    ]) {
      await page.setInputFiles("#table-file", wrong);
      await shown(page, "#candidate [role=alert]", cause);
    }
    assert.deepEqual(asked, []);
    await page.setInputFiles("#table-file", file("gbk.csv", Buffer.from("c6c0c2db0abadcbac3", "hex")));
    await page.selectOption("#candidate #encoding", { label: "Simplified Chinese (GBK)" });
    await page.waitForSelector("#candidate", { state: "detached" });
    page.off("dialog", refuse);
    assert.match(asked.join(), /not been exported/);
    assert.equal(await page.textContent("#file-name"), "shop.xlsx");
    await reported(page);
  });

  await t.test("exports keep the user's columns, and no cell becomes a formula", async () => {
    const xlsx = await exported(page, "xlsx");
    const cells = await readSheet(xlsx.bytes);
    assert.equal(xlsx.name, "shop-undertone.xlsx");
    assert.deepEqual(
      cells.map((row) => row.slice(0, 4)),
      ROWS,
    );
    assert.deepEqual(cells[0].slice(4), [
      "Sentiment",
      "Score",
      "Complaint",
      "quality",
      "delivery",
      "Complaint themes",
      "Praise themes",
    ]);
    const { data } = Papa.parse((await exported(page, "csv")).bytes.toString(), { header: true });
    const { Review, Sentiment, Complaint, delivery } = data[3];
    assert.deepEqual([Review, Sentiment, Complaint, delivery], [`'${ROWS[4][3]}`, "Negative", "Yes", "Negative"]);
  });

  await t.test("the summary prints without the controls", async () => {
    await page.emulateMedia({ media: "print" });
    assert.ok(await page.isVisible("#headlines"));
    assert.equal(await page.locator("select:visible, nav:visible, #run:visible, #setup:visible").count(), 0);
  });
});

test("files as shops and surveys write them", async (t) => {
  const { page } = await openPage(t, { view: "file" });
  page.on("dialog", (dialog) => dialog.accept());
  const complaints = async () => {
    await page.click("#presets >> text=No topics");
    await analyse(page);
    return page.textContent("#headlines small");
  };

  await t.test("the reviews are judged, not the shop's replies", async () => {
    await openTable(page, caseFile("replies-en.xlsx"));
    assert.equal(await chosen(page, "#text-column"), "Customer review");
    assert.match(await complaints(), /^[4-6] of 10/);
  });

  await t.test("a title and a body are read together", async () => {
    await openTable(page, caseFile("title-and-body.csv"));
    assert.ok(await page.isChecked("#together >> text=title"));
    assert.match(await complaints(), /^5 of 8/);
  });

  await t.test("several questions are read together or in turn", async () => {
    await openTable(page, file("pros.csv", "id,pros,cons\n1,it is fast,it is loud\n2,it is small,it is hot"));
    await page.check("#together >> text=cons");
    assert.deepEqual(await texts(page, "#preview td.text"), ["it is fast", "it is loud", "it is small", "it is hot"]);
    await page.selectOption("#text-column", { label: "cons" });
    assert.deepEqual(await texts(page, "#preview td.text"), ["it is loud", "it is hot"]);
  });

  await t.test("sheets that are left out are named, and can be read too", async () => {
    await openTable(page, caseFile("three-sheets.xlsx"));
    await shown(page, "#sheets-left-out", "Feb, Mar");
    await page.click("#join-sheets");
    await shown(page, "#row-count", "Rows: 102");
    assert.ok(await page.isChecked("#join-sheets"));
    assert.equal(await page.locator("#sheets-left-out").count(), 0);
  });

  await t.test("a stray quote costs no row, and its line is named", async () => {
    await openTable(page, caseFile("stray-quotes.csv"));
    assert.equal(await page.textContent("#row-count"), "Rows: 6");
    await shown(page, ".notice", /not closed: 1, first in row 3/);
  });
});

test("large and awkward files, with the user's own models", async (t) => {
  const { page } = await openPage(t);
  await useModel(page, tinyModel());

  await t.test("a dropped file in another encoding asks for it", async () => {
    await transfer(page, "drop", file("gbk.csv", Buffer.from("c6c0c2db0abadcbac3", "hex")));
    await alerted(page, "encoding");
    await page.selectOption("#encoding", { label: "Simplified Chinese (GBK)" });
    await shown(page, "#preview td", "很好");
  });

  await t.test(
    "200,000 rows load; an open list grows, cancelling keeps what is done, and the run can go on",
    async () => {
      const lines = tinyReviews(200_000).map((text, index) => `${index},2025-0${1 + (index % 9)}-15,${text} ${index}`);
      await openTable(page, file("large.csv", ["id,date,text", ...lines].join("\n")));
      assert.equal(await page.textContent("#row-count"), "Rows: 200,000");
      await page.click("#start");
      await page.waitForSelector("#run[data-state=running] ~ #report #partial");
      await shown(page, "#run-progress", /about .* left/);
      await page.click("#split .label-count");
      await shown(page, "#quotes-range", "of");
      await page.locator("#quotes-range", { hasNotText: await page.textContent("#quotes-range") }).waitFor();
      await page.keyboard.press("Escape");
      const stop = async () => {
        await page.click("#toggle");
        await reported(page, "stopped");
        return Number(/^[\d,]+/.exec(await page.textContent("#run-progress"))[0].replace(",", ""));
      };
      const first = await stop();
      await page.click("#toggle");
      await page.locator("#run-progress", { hasNotText: first.toLocaleString("en") }).waitFor();
      const done = await stop();
      assert.ok(done > first && first > 0);
      const csv = (await exported(page, "csv")).bytes.toString();
      assert.equal(csv.split("\r\n").length, 200_002);
      assert.equal(csv.match(/Not analysed/g).length, 200_000 - done);
      assert.equal(
        csv.split("\r\n").findIndex((line) => line.includes("Not analysed")),
        1 + done,
      );
    },
  );

  await t.test("a large workbook is read and written", async () => {
    const rows = [["id", "text"], ...tinyReviews(12_000).map((text, index) => [index, text])];
    await useModel(page, routingModel());
    await openTable(page, file("many.xlsx", await workbook({ rows })));
    await analyse(page);
    assert.equal((await readSheet((await exported(page, "xlsx")).bytes)).length, rows.length);
  });

  await t.test("labels that are no polarities give a split, and no count of complaints", async () => {
    assert.match((await texts(page, "#split .badge")).sort().join(), /^(billing|shipping|billing,shipping)$/);
    assert.match(await page.textContent("#report"), /complaints cannot be counted/);
    assert.equal(await page.locator("#headlines, #topic-bars, #periods").count(), 0);
    await page.click("#split .label-count");
    await page.click("#quotes >> text=Next");
    await shown(page, "#quotes-range", "26–50 of");
  });
});
