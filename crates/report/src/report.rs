//! What a report holds. The fields serialise as the package and the command show them.
//!
//! A report can be counted again from itself, so a saved one can still be filtered and edited.

use serde::{Deserialize, Serialize};
use undertone::{Error, Tone};

use crate::{Date, Grain, Headline, Mark, Quote, Trend};

/// The [`Report::format`], by which a saved report is told from other JSON.
pub const FORMAT: &str = "undertone-report";
/// The [`Report::version`] that this release writes. It rises when a field goes or changes its meaning.
pub const VERSION: u32 = 1;

/// What a set of reviews complains of and praises. A row is named by its index in the input, from 0.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Report {
    /// Always `"undertone-report"`.
    pub format: String,
    /// The version of this layout.
    pub version: u32,
    /// The rows that could be read. Every share is of these.
    pub reviews: usize,
    /// The rows that are empty, in an unknown language, or refused.
    pub unread: usize,
    /// The reviews that complain.
    pub complaints: usize,
    /// Those of the complaints that are positive as a whole.
    pub in_positive: usize,
    /// The largest complaint; `None` if no theme or topic has one.
    pub headline: Option<Headline>,
    /// Where the share of complaints is going.
    pub trend: Trend,
    /// What the complaints are about, found without being asked, most complaints first.
    pub themes: Vec<Theme>,
    /// The rows that complain, but of no theme or topic.
    pub other: Vec<usize>,
    /// What is praised, most rows first.
    pub praise: Vec<Theme>,
    /// The topics that were asked, most complaints first.
    pub topics: Vec<Topic>,
    /// The labels that the reviews have, the most negative first.
    pub labels: Vec<Label>,
    /// The rows' groups, most complaints first.
    pub groups: Vec<Group>,
    /// The length of each period; `None` without dates.
    pub grain: Option<Grain>,
    /// Oldest first.
    pub periods: Vec<Period>,
    /// The reviews without a date.
    pub undated: usize,
    /// Dates so far from the rest that they count in no period and no trend.
    pub stray_dates: Vec<StrayDate>,
    /// One for each row of the input, in order.
    pub rows: Vec<Row>,
}

/// One row's verdict, or why it has none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "ReportRow"))]
pub enum Row {
    /// The model took it.
    Judged(Judged),
    /// It was refused.
    Failed {
        /// The cause.
        #[cfg_attr(test, ts(type = "Failure[\"error\"]"))]
        error: Error,
    },
}

/// A row that the model took.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "JudgedRow"))]
pub struct Judged {
    /// As in `sentiment`.
    pub label: String,
    /// As in `sentiment`.
    pub score: Option<f32>,
    /// Whether it is negative as a whole, about a topic, or clearly so in a clause.
    pub complaint: bool,
    /// As in `sentiment`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub language: Option<String>,
    /// Its taught label, in a report that was given some.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub taught: Option<String>,
    /// Its day, such as `2025-03-14`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional, as = "Option<String>"))]
    pub date: Option<Date>,
    /// Its group.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub group: Option<String>,
}

impl Judged {
    pub(crate) fn tone(&self) -> Tone {
        Tone::of(&self.label, self.score)
    }
}

/// Something that several reviews say.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Theme {
    /// A short phrase from one of them; for a topic, the name that was asked.
    pub name: String,
    /// The rows that say it, in order. A row may be in several themes.
    pub rows: Vec<usize>,
    /// A few clauses that say it, the most telling first, without near repeats.
    pub quotes: Vec<Quote>,
    /// Where each row says it, the most telling first. A row that says it only in its title has none.
    pub marks: Vec<Mark>,
    /// Where its share of all reviews is going. More praise is better.
    pub trend: Trend,
    /// Whether its share is rising, and the older half of the reviews hardly had it.
    pub new: bool,
    /// How many of its rows are positive as a whole.
    pub in_positive: usize,
    /// How many of its rows lie in each of the report's periods.
    pub by_period: Vec<usize>,
}

impl Theme {
    /// Keeps only some of its rows.
    pub(crate) fn retain(&mut self, keeps: impl Fn(usize) -> bool) {
        self.rows.retain(|&row| keeps(row));
        self.quotes.retain(|quote| keeps(quote.row));
        self.marks.retain(|mark| keeps(mark.row));
    }
}

/// A topic that was asked. What it has in common with a theme is about its complaints.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Topic {
    #[serde(flatten)]
    #[expect(missing_docs, reason = "its fields stand in its place")]
    pub complaints: Theme,
    /// How many reviews speak of it, in any tone.
    pub mentions: usize,
    /// The rows that praise it, in order.
    pub positive_rows: Vec<usize>,
    /// The rows that speak of it with neither praise nor complaint, in order.
    pub neutral_rows: Vec<usize>,
}

/// The reviews that have one label.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "LabelCount"))]
pub struct Label {
    /// As in `sentiment`.
    pub label: String,
    /// Their mean score.
    pub score: Option<f32>,
    /// How many they are.
    pub reviews: usize,
}

/// The reviews of one product, shop or the like.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Group {
    /// As the rows write it.
    pub name: String,
    /// Its rows that could be read.
    pub reviews: usize,
    /// Those that complain.
    pub complaints: usize,
    /// Where their share is going.
    pub trend: Trend,
}

/// The reviews of one day, week or month.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Period {
    /// Its first day, such as `2025-03-01`. A week starts on Monday.
    pub start: String,
    /// Its last day.
    pub end: String,
    /// Its rows that could be read.
    pub reviews: usize,
    /// Those that complain.
    pub complaints: usize,
}

/// A date that was set aside.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct StrayDate {
    /// Its row, which counts everywhere but in periods and trends.
    pub row: usize,
    /// The day, such as `2052-06-13`.
    pub date: String,
}
