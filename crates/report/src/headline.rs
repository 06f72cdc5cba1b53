//! Finds the largest complaint, of themes and topics together.

use serde::{Deserialize, Serialize};

use crate::{Theme, Topic};

/// The largest complaint.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Headline {
    /// What it is about: one theme or topic, or all that tie.
    pub about: Vec<Subject>,
    /// How many rows complain of each.
    pub complaints: usize,
    /// Whether several have that many.
    pub tie: bool,
}

/// A theme or a topic of a report.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Subject {
    /// The list that it is in.
    pub kind: SubjectKind,
    /// Its name there.
    pub name: String,
}

/// Where a subject comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum SubjectKind {
    /// It was found.
    Theme,
    /// It was asked.
    Topic,
}

impl Headline {
    /// A topic with the very rows of a theme is the same complaint, and no tie. The theme says more of what is wrong.
    pub(crate) fn find(themes: &[Theme], topics: &[Topic]) -> Option<Self> {
        let topics = topics.iter().map(|topic| &topic.complaints);
        let is_a_theme = |topic: &Theme| themes.iter().any(|theme| theme.rows == topic.rows);
        let found = themes.iter().map(|it| (SubjectKind::Theme, &it.name, it.rows.len()));
        let asked = topics.filter(|it| !is_a_theme(it)).map(|it| (SubjectKind::Topic, &it.name, it.rows.len()));
        let all = found.chain(asked);
        let complaints = all.clone().map(|(.., rows)| rows).max().filter(|&rows| rows > 0)?;
        let largest = all.filter(|&(.., rows)| rows == complaints);
        let about: Vec<_> = largest.map(|(kind, name, _)| Subject { kind, name: name.clone() }).collect();
        Some(Self { tie: about.len() > 1, about, complaints })
    }
}
