//! Reads a wide table, which has one column of polarities for each topic.

use super::sample::Sample;
use super::{fields, names};
use crate::Aspect;
use crate::error::quote;
use crate::table::Record;

/// What marks a topic that a row does not speak of. ASAP and AI Challenger write -2.
const ABSENT: [&str; 10] = ["", "-", "-2", "absent", "none", "n/a", "na", "not mentioned", "未提及", "không đề cập"];
const LABELS: [&str; 3] = ["negative", "neutral", "positive"];

pub(crate) struct Topics(Vec<Topic>);

struct Topic {
    column: usize,
    name: String,
    /// Whether the sample shows that it is one. A blank column may turn out to hold notes.
    is_sure: bool,
}

fn is_absent(cell: &str) -> bool {
    ABSENT.contains(&cell.trim().to_lowercase().trim_end_matches(".0"))
}

fn polarity(cell: &str) -> Option<i8> {
    let number = || cell.trim().trim_end_matches(".0").parse().ok().filter(|number| (-1..=1).contains(number));
    fields::class(cell).and_then(|label| fields::polarity(&label)).or_else(number)
}

impl Topics {
    /// The topics, and the column among them that is about the whole text.
    pub fn find(sample: Sample, text: usize, has_answer: bool) -> Option<(Self, Option<usize>)> {
        let name = |i: usize| sample.columns[i].as_str();
        let is_overall = |i: usize| names::mentions(name(i), "overall 总体 整体 tong_the");
        let is_free = |&i: &usize| {
            let is_taken = names::is_known(name(i)) && !is_overall(i) && !names::is(name(i), &["product"]);
            let is_about_label = names::mentions(name(i), names::NOT_LABEL_WORDS) || names::mentions(name(i), "gold");
            i != text && !name(i).is_empty() && !is_taken && !is_about_label
        };
        let fits = |&i: &usize| sample.values(i).all(|cell| is_absent(cell) || polarity(cell).is_some());
        let mut columns: Vec<_> = sample.all().filter(is_free).filter(fits).collect();
        let has = |i: usize, test: &dyn Fn(&str) -> bool| sample.values(i).any(test);
        let in_words = |i: usize| has(i, &|cell| fields::polarity(cell).is_some());
        let has_gaps = |i: usize| sample.count(i) > 0 && (sample.fill(i) < 1.0 || has(i, &is_absent));
        // Ones and zeros alone are ticks. Without gaps, 0 may mean either neutral or absent.
        let signed = columns.iter().any(|&i| has(i, &|cell| cell.starts_with("-1")));
        if !signed || !columns.iter().any(|&i| has_gaps(i) && !in_words(i)) {
            columns.retain(|&i| in_words(i) || !has(i, &|cell| !is_absent(cell)));
        }
        let is_sure = |i: usize| has(i, &|cell| polarity(cell).is_some());
        let overall = columns.iter().copied().find(|&i| is_overall(i) && is_sure(i));
        columns.retain(|&i| !is_overall(i));
        let sure: Vec<_> = columns.iter().copied().filter(|&i| is_sure(i)).collect();
        // Full columns beside a label are other people's or programs' labels.
        if sure.len() < 2 || (has_answer && !sure.iter().any(|&i| has_gaps(i))) {
            return None;
        }
        let topic = |column: usize| {
            let words = name(column).split(['_', ' ', '#']).filter(|word| !names::is(word, names::LABEL));
            Topic { column, name: words.collect::<Vec<_>>().join(" "), is_sure: is_sure(column) }
        };
        let topics = columns.into_iter().filter(|&i| is_sure(i) || sample.is_partial()).map(topic);
        Some((Self(topics.collect()), overall))
    }

    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|topic| topic.column)
    }

    /// The topics that a record speaks of.
    pub fn read(&self, record: &Record) -> Result<Vec<Aspect>, String> {
        let mut aspects = Vec::new();
        for Topic { column, name, is_sure } in &self.0 {
            let cell = record.text(*column);
            if let Some(polarity) = polarity(cell) {
                let label = Some(LABELS[(polarity + 1) as usize].into());
                aspects.push(Aspect { term: name.clone(), label, ..Aspect::default() });
            } else if *is_sure && !is_absent(cell) {
                let (cell, name) = (quote(cell), quote(name));
                return Err(format!("{cell} is no polarity for {name}; write negative, neutral, positive or nothing"));
            }
        }
        Ok(aspects)
    }
}
