// Whether complaints are getting more frequent.

/** `12 * year + month`, with January as 0. */
export type Month = number;

export interface MonthCount {
  month: Month;
  reviews: number;
  complaints: number;
}

export interface Period {
  from: Month;
  to: Month;
  reviews: number;
  complaints: number;
}

export interface Trend {
  direction: "worse" | "better" | "unclear";
  before: Period;
  after: Period;
}

const WINDOW = 3;
const Z_AT_95_PERCENT = 1.96;

function total(months: MonthCount[]): Period {
  const sum = (key: "reviews" | "complaints") => months.reduce((count, month) => count + month[key], 0);
  const [from = 0, to = 0] = [months[0]?.month, months.at(-1)?.month];
  return { from, to, reviews: sum("reviews"), complaints: sum("complaints") };
}

/**
 * Sets the last months that have reviews against as many before them. A direction is named only if it passes a
 * two-proportion z-test with Yates's correction, so that a handful of reviews raises no alarm.
 */
export function findTrend(all: MonthCount[]): Trend | null {
  const months = all.filter(({ reviews }) => reviews > 0);
  const size = Math.min(WINDOW, months.length >> 1);
  if (size === 0) return null;
  const [before, after] = [total(months.slice(-2 * size, -size)), total(months.slice(-size))];
  const change = after.complaints / after.reviews - before.complaints / before.reviews;
  const pooled = (after.complaints + before.complaints) / (after.reviews + before.reviews);
  const inverse = 1 / after.reviews + 1 / before.reviews;
  const clear = Math.abs(change) - inverse / 2 > Z_AT_95_PERCENT * Math.sqrt(pooled * (1 - pooled) * inverse);
  return { direction: !clear ? "unclear" : change > 0 ? "worse" : "better", before, after };
}
