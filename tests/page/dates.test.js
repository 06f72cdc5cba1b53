import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { importSource, month } from "./support/logic.js";

const { readDates } = await importSource("table/dates.ts");

const MARCH = month(2024, 3);

test("dates are read as people and programs spell them", () => {
  const spellings = [
    ...[
      new Date("2024-03-31T23:59:59Z"),
      45382,
      45382.99,
      "45382",
      "45382,5",
      20240331,
      "202403",
      1711843200,
      1711843200000,
    ],
    ...[
      "2024-03-31",
      "2024/3/31",
      "2024.03.31",
      "2024-03",
      "03/2024",
      "2024-03-31T23:30:00-08:00",
      "2024-03-01 00:10:00.5Z",
    ],
    ...[
      "31/03/2024",
      "3/31/2024",
      "31.3.2024",
      "31-03-2024 14:05",
      "14:05 31-03-2024",
      "3/31/24 2:05 PM",
      " '31/03/2024 ",
    ],
    ...["31 March 2024", "Mar 31st, 2024", "31-Mar-24", "March 2024", "Sun, 31 Mar 2024 10:00:00 GMT"],
    ...["Sun Mar 31 10:00:00 +0000 2024", "2024年3月31日", "２０２４年３月", "24年3月31日 下午3:20"],
    ...["ngày 31 tháng 3 năm 2024", "31 thg 3, 2024", "Tháng 3/2024"],
  ];
  assert.deepEqual(
    spellings.filter((cell) => readDates([cell]).months[0] !== MARCH),
    [],
  );
});

test("what is no date is reported, and not guessed at", () => {
  const others = [
    "soon",
    "2024-02-30",
    "31/31/2024",
    "2024",
    5,
    -1,
    NaN,
    true,
    "1/2",
    "May I return it",
    "March 31",
    "0912345678901234",
  ];
  const { months, unread } = readDates(["2024-03-31", "", null, ...others]);
  assert.deepEqual(months.filter(Boolean), [MARCH]);
  assert.deepEqual(unread, { count: others.length, index: 3, example: "soon" });
});

test("an ambiguous column has no months until its order is chosen", () => {
  const cells = ["01/01/2024", "03/04/2024"];
  const open = readDates(cells);
  assert.deepEqual([open.order, open.months, open.choice.example], [null, [null, null], "03/04/2024"]);
  assert.deepEqual(readDates(cells, "dmy").months, [month(2024, 1), month(2024, 4)]);
  assert.deepEqual(readDates(cells, "mdy").months, [month(2024, 1), MARCH]);
});

test("one date settles the order, but two that contradict each other do not", () => {
  assert.deepEqual(readDates(["04/03/2024", "25/03/2024"]).months, [MARCH, MARCH]);
  assert.equal(readDates(["25/03/2024", "03/25/2024"]).order, null);
  assert.deepEqual(
    readDates(["25/03/24"]).choice.readings.map(({ order }) => order),
    ["dmy", "ymd"],
  );
});

test("a column that Excel has half converted is flagged", () => {
  assert.ok(readDates([new Date("2024-05-03"), "25/03/2024"]).swapped);
  assert.ok(!readDates([new Date("2024-03-24"), "25/03/2024"]).swapped);
});

test("a column in any one format gives the right months or a question, never wrong months", () => {
  const formats = [
    ["dmy", (y, m, d) => `${d}/${m}/${y}`],
    ["mdy", (y, m, d) => `${m}/${d}/${y} 9:30 AM`],
    ["dmy", (y, m, d) => [d, m, y % 100].map((part) => String(part).padStart(2, "0")).join(".")],
    ["ymd", (y, m, d) => [y % 100, m, d].map((part) => String(part).padStart(2, "0")).join("-")],
    ["ymd", (y, m, d) => `${y}年${m}月${d}日`],
    ["ymd", (y, m, d) => (Date.UTC(y, m - 1, d) - Date.UTC(1899, 11, 30)) / 86_400_000],
  ];
  const date = fc.date({ min: new Date("1995-01-01"), max: new Date("2060-01-01"), noInvalidDate: true });
  const property = fc.property(
    fc.array(date, { minLength: 1, maxLength: 4 }),
    fc.constantFrom(...formats),
    (dates, [order, write]) => {
      const parts = dates.map((each) => [each.getUTCFullYear(), each.getUTCMonth() + 1, each.getUTCDate()]);
      const cells = parts.map((each) => write(...each));
      const expected = parts.map(([year, number]) => month(year, number));
      const unaided = readDates(cells);
      if (!unaided.choice || unaided.order) assert.deepEqual(unaided.months, expected);
      assert.deepEqual(readDates(cells, order).months, expected);
    },
  );
  fc.assert(property, { numRuns: 1000 });
});
