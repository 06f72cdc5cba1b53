//! Chooses the clauses that show a theme or a topic.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use undertone::Excerpt;

use crate::ranking::ranked;
use crate::words::{Word, length, nearly_repeat, words};

/// The most quotes of a theme or a topic.
pub(crate) const MOST_QUOTES: usize = 5;
/// A clause of fewer words than this tells less.
const FULL_LENGTH: f32 = 7.0;
/// Only this many of the best clauses are weighed by their length.
const SHORTLIST: usize = 2000;

/// A clause of a row's text. It is never in a title.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Quote {
    /// The row.
    pub row: usize,
    /// First offset.
    pub start: usize,
    /// One past the last.
    pub end: usize,
    /// What the offsets select.
    pub text: String,
}

/// Where a clause stands in a row's text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Mark {
    /// The row.
    pub row: usize,
    /// First offset.
    pub start: usize,
    /// One past the last.
    pub end: usize,
}

/// A clause that could be quoted.
pub(crate) struct Candidate<'a> {
    pub row: usize,
    pub clause: &'a Excerpt,
    /// How surely it shows its theme or topic, from 0 to 1.
    pub merit: f32,
}

/// The quotes, and a mark for each row: those of the quotes, then the others by their merit.
pub(crate) fn choose(candidates: Vec<Candidate>) -> (Vec<Quote>, Vec<Mark>) {
    let candidates = ranked(candidates, |it| it.merit);
    let quotes = most_telling(&candidates[..candidates.len().min(SHORTLIST)]);
    let quoted = quotes.iter().map(|&Quote { row, start, end, .. }| Mark { row, start, end });
    let mut seen = FxHashSet::default();
    let marks = quoted.chain(candidates.iter().filter_map(Candidate::mark)).filter(|it| seen.insert(it.row)).collect();
    (quotes, marks)
}

/// Each is of another row and in other words than those before it.
fn most_telling(shortlist: &[Candidate]) -> Vec<Quote> {
    let worded = shortlist.iter().map(|it| (words(&it.clause.text), it)).collect();
    let telling = ranked(worded, |(words, it)| it.merit * (length(words) / FULL_LENGTH).min(1.0).sqrt());
    let mut chosen: Vec<(Vec<Word>, Quote)> = Vec::new();
    for (words, candidate) in telling {
        let Some(Mark { row, start, end }) = candidate.mark() else { continue };
        let is_fresh = |(others, quote): &(Vec<Word>, Quote)| quote.row != row && !nearly_repeat(&words, others);
        if chosen.len() < MOST_QUOTES && chosen.iter().all(is_fresh) {
            chosen.push((words, Quote { row, start, end, text: candidate.clause.text.clone() }));
        }
    }
    chosen.into_iter().map(|(_, quote)| quote).collect()
}

impl Candidate<'_> {
    fn mark(&self) -> Option<Mark> {
        self.clause.offsets.as_ref().map(|offsets| Mark { row: self.row, start: offsets.start, end: offsets.end })
    }
}
