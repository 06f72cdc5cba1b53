// The counts behind the charts, and the reviews behind each count.

import { type Tone, toneOf } from "../tone.js";
import { complains, type Finding, type Subject } from "./finding.js";
import { tally } from "./tally.js";
import { findTrend, type Month, type MonthCount, type Trend } from "./trend.js";

export interface Review {
  finding: Finding;
  month: Month | null;
}

export interface SubjectCount extends Subject {
  /** Reviews that speak of it. */
  mentions: number;
  complaints: number;
  /** The complaints that stand in a review which is positive as a whole. */
  inHappy: number;
  direction: Trend["direction"];
}

export interface Summary {
  /** Reviews with a verdict. Every share is of these. */
  read: number;
  /** Empty, in an unknown language, or refused. */
  unread: number;
  undated: number;
  /** Null if the model's labels say nothing of good and bad. */
  complaints: number | null;
  inHappy: number;
  split: { label: string; tone: Tone; count: number }[];
  topics: SubjectCount[];
  found: SubjectCount[];
  /** Of all complaints, or of those about the subject that was asked for. */
  months: MonthCount[];
  trend: Trend | null;
}

/** The reviews behind a bar. */
export type Selection = { label: string } | { subject?: Subject; month?: Month };

const FOUND_SHOWN = 10;
/** Beyond this many months, those without reviews are left out: one mistyped year should not flatten the chart. */
const LONGEST_FILLED_SPAN = 120;

const isRead = ({ finding }: Review) => finding.label !== "unknown";
const isHappy = ({ finding }: Review) => toneOf(finding) === "positive";

export function isSelected({ finding, month }: Review, selection: Selection): boolean {
  if ("label" in selection) return finding.label === selection.label;
  if (selection.month !== undefined && month !== selection.month) return false;
  return finding.label !== "unknown" && complains(finding, selection.subject);
}

export function summarise(
  all: readonly Review[],
  { labels, topics }: { labels: readonly string[]; topics: readonly string[] },
  subject?: Subject,
): Summary {
  const reviews = all.filter(isRead);
  const complaining = reviews.filter(({ finding }) => complains(finding));
  const judged = reviews.some(({ finding }) => toneOf(finding) !== "none" || finding.mentions.length > 0);
  const byMonth = monthCounter(reviews);
  const months = byMonth(complaining.filter(({ finding }) => complains(finding, subject)));
  const split = labels.map((label) => {
    const alike = reviews.filter(({ finding }) => finding.label === label);
    const tone = tally(alike.map(({ finding }) => toneOf(finding)))[0]?.[0] ?? toneOf({ label, score: null });
    return { label, tone, count: alike.length };
  });
  const count = (kind: Subject["kind"], { name, mentions, complaints }: Tally): SubjectCount => ({
    kind,
    name,
    mentions,
    complaints: complaints.length,
    inHappy: complaints.filter(isHappy).length,
    direction: findTrend(byMonth(complaints))?.direction ?? "unclear",
  });
  const found = rank(reviews, "found", []).filter(({ complaints }) => complaints.length > 0);
  return {
    read: reviews.length,
    unread: all.length - reviews.length,
    undated: reviews.filter(({ month }) => month === null).length,
    complaints: judged ? complaining.length : null,
    inHappy: complaining.filter(isHappy).length,
    split,
    topics: rank(reviews, "topic", topics).map((each) => count("topic", each)),
    found: found.slice(0, FOUND_SHOWN).map((each) => count("found", each)),
    months,
    trend: findTrend(months),
  };
}

interface Tally {
  name: string;
  mentions: number;
  complaints: Review[];
}

/** The subjects of a kind by their complaints. A review counts once for each, however often it names it. */
function rank(reviews: Review[], kind: Subject["kind"], names: readonly string[]): Tally[] {
  const blank = (name: string): Tally => ({ name, mentions: 0, complaints: [] });
  const tallies = new Map(names.map((name) => [name, blank(name)]));
  for (const review of reviews) {
    const mentions = review.finding.mentions.filter((mention) => mention.kind === kind);
    for (const name of new Set(mentions.map(({ name }) => name))) {
      const entry = tallies.get(name) ?? blank(name);
      tallies.set(name, entry);
      entry.mentions++;
      if (complains(review.finding, { kind, name })) entry.complaints.push(review);
    }
  }
  return [...tallies.values()].sort(
    (a, b) => b.complaints.length - a.complaints.length || b.mentions - a.mentions || (a.name < b.name ? -1 : 1),
  );
}

/** Returns a function that sets some complaints against all `reviews`, month by month. */
function monthCounter(reviews: Review[]): (complaints: Review[]) => MonthCount[] {
  const countMonths = (some: Review[]) => new Map(tally(some.flatMap(({ month }) => month ?? [])));
  const totals = countMonths(reviews);
  const seen = [...totals.keys()].sort((a, b) => a - b);
  const first = seen[0] ?? 0;
  const span = (seen.at(-1) ?? -1) - first + 1;
  const axis = span > LONGEST_FILLED_SPAN ? seen : Array.from({ length: span }, (_, index) => first + index);
  return (complaints) => {
    const counts = countMonths(complaints);
    return axis.map((month) => ({ month, reviews: totals.get(month) ?? 0, complaints: counts.get(month) ?? 0 }));
  };
}
