//! Turns what a model found in each review into a [`Report`]: ranked complaints with their quotes and trends.
//!
//! [`Model::findings`](undertone::Model::findings) reads reviews in any chunks, on any thread. [`Report::new`] takes any
//! set of those findings, and needs no model and no I/O. The same findings give the same report.
//!
//! | room | its job |
//! | --- | --- |
//! | `review` | What goes in, and its limits |
//! | `themes` | Groups clauses by their meaning, and names each group |
//! | `quotes` | Chooses the clauses that show a theme or a topic |
//! | `timeline` | Sets stray dates aside, and cuts the rest into periods |
//! | `trend`, `chance` | Tells a change from noise |
//! | `headline` | Finds the largest complaint |
//! | `gathering`, `counting`, `report` | From findings to themes and topics, their counts, and what comes out |
//! | `correcting` | Applies what was taught, and learns from a reader's marks |
//! | `editing`, `saved` | A reader's changes, and opening a saved report |

mod chance;
mod correcting;
mod counting;
mod editing;
mod gathering;
mod headline;
mod quotes;
mod ranking;
mod report;
mod review;
mod saved;
mod themes;
mod timeline;
mod trend;
#[cfg(test)]
mod typescript;
mod words;

pub use chrono::NaiveDate as Date;
pub use correcting::{Findings, Lesson, topics_to_ask};
pub use editing::Edit;
pub use headline::{Headline, Subject, SubjectKind};
pub use quotes::{Mark, Quote};
pub use report::{FORMAT, Group, Judged, Label, Period, Report, Row, StrayDate, Theme, Topic, VERSION};
pub use review::{MAX_ROWS, Review, check_limits, read_iso_date};
pub use saved::NotOpened;
pub use timeline::Grain;
pub use trend::Trend;
