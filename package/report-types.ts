// Generated from Rust's types. Do not edit: see crates/report/src/typescript.rs.

import type { Failure } from "./types.js";

/**
 * What a set of reviews complains of and praises. A row is named by its index in the input, from 0.
 */
export type Report = { 
/**
 * Always `"undertone-report"`.
 */
format: string, 
/**
 * The version of this layout.
 */
version: number, 
/**
 * The rows that could be read. Every share is of these.
 */
reviews: number, 
/**
 * The rows that are empty, in an unknown language, or refused.
 */
unread: number, 
/**
 * The reviews that complain.
 */
complaints: number, 
/**
 * Those of the complaints that are positive as a whole.
 */
inPositive: number, 
/**
 * The largest complaint; null if no theme or topic has one.
 */
headline: Headline | null, 
/**
 * Where the share of complaints is going.
 */
trend: Trend, 
/**
 * What the complaints are about, found without being asked, most complaints first.
 */
themes: Array<Theme>, 
/**
 * The rows that complain, but of no theme or topic.
 */
other: Array<number>, 
/**
 * What is praised, most rows first.
 */
praise: Array<Theme>, 
/**
 * The topics that were asked, most complaints first.
 */
topics: Array<Topic>, 
/**
 * The labels that the reviews have, the most negative first.
 */
labels: Array<LabelCount>, 
/**
 * The rows' groups, most complaints first.
 */
groups: Array<Group>, 
/**
 * The length of each period; null without dates.
 */
grain: Grain | null, 
/**
 * Oldest first.
 */
periods: Array<Period>, 
/**
 * The reviews without a date.
 */
undated: number, 
/**
 * Dates so far from the rest that they count in no period and no trend.
 */
strayDates: Array<StrayDate>, 
/**
 * One for each row of the input, in order.
 */
rows: Array<ReportRow>, };

/**
 * One row's verdict, or why it has none.
 */
export type ReportRow = JudgedRow | { 
/**
 * The cause.
 */
error: Failure["error"], };

/**
 * A row that the model took.
 */
export type JudgedRow = { 
/**
 * As in `sentiment`.
 */
label: string, 
/**
 * As in `sentiment`.
 */
score: number | null, 
/**
 * Whether it is negative as a whole, about a topic, or clearly so in a clause.
 */
complaint: boolean, 
/**
 * As in `sentiment`.
 */
language?: string, 
/**
 * Its taught label, in a report that was given some.
 */
taught?: string, 
/**
 * Its day, such as `2025-03-14`.
 */
date?: string, 
/**
 * Its group.
 */
group?: string, };

/**
 * The largest complaint.
 */
export type Headline = { 
/**
 * What it is about: one theme or topic, or all that tie.
 */
about: Array<Subject>, 
/**
 * How many rows complain of each.
 */
complaints: number, 
/**
 * Whether several have that many.
 */
tie: boolean, };

/**
 * A theme or a topic of a report.
 */
export type Subject = { 
/**
 * The list that it is in.
 */
kind: SubjectKind, 
/**
 * Its name there.
 */
name: string, };

/**
 * Where a subject comes from.
 */
export type SubjectKind = "theme" | "topic";

/**
 * Something that several reviews say.
 */
export type Theme = { 
/**
 * A short phrase from one of them; for a topic, the name that was asked.
 */
name: string, 
/**
 * The rows that say it, in order. A row may be in several themes.
 */
rows: Array<number>, 
/**
 * A few clauses that say it, the most telling first, without near repeats.
 */
quotes: Array<Quote>, 
/**
 * Where each row says it, the most telling first. A row that says it only in its title has none.
 */
marks: Array<Mark>, 
/**
 * Where its share of all reviews is going. More praise is better.
 */
trend: Trend, 
/**
 * Whether its share is rising, and the older half of the reviews hardly had it.
 */
new: boolean, 
/**
 * How many of its rows are positive as a whole.
 */
inPositive: number, 
/**
 * How many of its rows lie in each of the report's periods.
 */
byPeriod: Array<number>, };

/**
 * A topic that was asked. What it has in common with a theme is about its complaints.
 */
export type Topic = { 
/**
 * How many reviews speak of it, in any tone.
 */
mentions: number, 
/**
 * The rows that praise it, in order.
 */
positiveRows: Array<number>, 
/**
 * The rows that speak of it with neither praise nor complaint, in order.
 */
neutralRows: Array<number>, 
/**
 * A short phrase from one of them; for a topic, the name that was asked.
 */
name: string, 
/**
 * The rows that say it, in order. A row may be in several themes.
 */
rows: Array<number>, 
/**
 * A few clauses that say it, the most telling first, without near repeats.
 */
quotes: Array<Quote>, 
/**
 * Where each row says it, the most telling first. A row that says it only in its title has none.
 */
marks: Array<Mark>, 
/**
 * Where its share of all reviews is going. More praise is better.
 */
trend: Trend, 
/**
 * Whether its share is rising, and the older half of the reviews hardly had it.
 */
new: boolean, 
/**
 * How many of its rows are positive as a whole.
 */
inPositive: number, 
/**
 * How many of its rows lie in each of the report's periods.
 */
byPeriod: Array<number>, };

/**
 * A clause of a row's text. It is never in a title.
 */
export type Quote = { 
/**
 * The row.
 */
row: number, 
/**
 * First offset.
 */
start: number, 
/**
 * One past the last.
 */
end: number, 
/**
 * What the offsets select.
 */
text: string, };

/**
 * Where a clause stands in a row's text.
 */
export type Mark = { 
/**
 * The row.
 */
row: number, 
/**
 * First offset.
 */
start: number, 
/**
 * One past the last.
 */
end: number, };

/**
 * The reviews that have one label.
 */
export type LabelCount = { 
/**
 * As in `sentiment`.
 */
label: string, 
/**
 * Their mean score.
 */
score: number | null, 
/**
 * How many they are.
 */
reviews: number, };

/**
 * The reviews of one product, shop or the like.
 */
export type Group = { 
/**
 * As the rows write it.
 */
name: string, 
/**
 * Its rows that could be read.
 */
reviews: number, 
/**
 * Those that complain.
 */
complaints: number, 
/**
 * Where their share is going.
 */
trend: Trend, };

/**
 * The length of a period.
 */
export type Grain = "day" | "week" | "month";

/**
 * The reviews of one day, week or month.
 */
export type Period = { 
/**
 * Its first day, such as `2025-03-01`. A week starts on Monday.
 */
start: string, 
/**
 * Its last day.
 */
end: string, 
/**
 * Its rows that could be read.
 */
reviews: number, 
/**
 * Those that complain.
 */
complaints: number, };

/**
 * A date that was set aside.
 */
export type StrayDate = { 
/**
 * Its row, which counts everywhere but in periods and trends.
 */
row: number, 
/**
 * The day, such as `2052-06-13`.
 */
date: string, };

/**
 * Where a share of reviews is going.
 */
export type Trend = "worse" | "better" | "steady" | "unclear";
