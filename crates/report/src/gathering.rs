//! Gathers the findings into a report's rows, themes and topics.

use undertone::{Finding, Result, Taught, Tone};

use crate::quotes::{self, Candidate};
use crate::themes::{self, Cluster};
use crate::{FORMAT, Findings, Judged, Report, Review, Row, Theme, Topic, VERSION, check_limits};

impl Report {
    /// The report on some rows. `topics` are the names that their findings were asked about, in the same order.
    pub fn new(rows: &[Result<Review>], topics: &[String]) -> Result<Self> {
        check_limits(rows.len(), topics)?;
        let findings = rows.iter().enumerate().filter_map(|(row, it)| Some((row, &it.as_ref().ok()?.finding)));
        let themes = |tone| themes::find(findings.clone(), tone).into_iter().map(theme).collect();
        let mut report = Self {
            format: FORMAT.into(),
            version: VERSION,
            themes: themes(Tone::Negative),
            praise: themes(Tone::Positive),
            topics: topics.iter().enumerate().map(|(index, name)| topic(index, name, findings.clone())).collect(),
            rows: rows.iter().map(row).collect(),
            ..Self::default()
        };
        report.join_namesakes();
        report.count(None);
        Ok(report)
    }

    /// The same, with what was taught applied to it.
    pub fn taught(rows: &[Result<Review>], topics: &[String], taught: Option<&Taught>) -> Result<Self> {
        let mut report = Self::new(rows, topics)?;
        if let Some(taught) = taught {
            report.apply(Findings { rows, topics }, taught);
            report.count(None);
        }
        Ok(report)
    }
}

fn row(review: &Result<Review>) -> Row {
    match review {
        Ok(Review { finding, date, group }) => {
            let Finding { label, score, .. } = finding;
            let (label, complaint) = (label.clone(), finding.complains());
            let language = finding.legibility.language.clone();
            let mut judged =
                Judged { label, score: *score, complaint, language, taught: None, date: *date, group: None };
            judged.set_group(group.as_deref());
            Row::Judged(judged)
        }
        Err(error) => Row::Failed { error: error.clone() },
    }
}

impl Judged {
    /// A blank name is no group.
    pub fn set_group(&mut self, name: Option<&str>) {
        self.group = name.map(str::trim).filter(|name| !name.is_empty()).map(String::from);
    }
}

fn theme(Cluster { name, rows, quotable }: Cluster) -> Theme {
    let (quotes, marks) = quotes::choose(quotable);
    Theme { name, rows, quotes, marks, ..Theme::default() }
}

pub(crate) fn topic<'a>(index: usize, name: &str, findings: impl Iterator<Item = (usize, &'a Finding)>) -> Topic {
    let mut complaints = Cluster { name: name.into(), rows: Vec::new(), quotable: Vec::new() };
    let mut topic = Topic::default();
    for (row, finding) in findings {
        let Some(mention) = finding.mentions.iter().find(|it| it.topic == index) else { continue };
        match mention.tone {
            Tone::Positive => topic.positive_rows.push(row),
            Tone::Neutral => topic.neutral_rows.push(row),
            Tone::Negative => {
                complaints.rows.push(row);
                let candidate = |clause| Candidate { row, clause, merit: mention.strength };
                complaints.quotable.extend(mention.clause.iter().map(candidate));
            }
        }
    }
    Topic { complaints: theme(complaints), ..topic }
}
