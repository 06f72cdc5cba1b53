//! The words and pairs of words that tell a file's themes apart, such as "refund" or "log in".
//!
//! A word tells a theme if it is rare, and the clauses that have it mean much the same. So "the" and the product's own
//! name weigh nothing, in any language and without a list.

use rustc_hash::FxHashMap;
use undertone::{add, dot};

use crate::ranking::{ranked, ranks};
use crate::words::Word;

/// The most terms that are kept.
const TERMS: usize = 256;
/// A term must stand in this many clauses.
const FEWEST_CLAUSES: usize = 4;
/// Where no word tells much, the little that some seem to tell is not scaled up.
const LEAST_USUAL_LENGTH: f32 = 0.4;

/// Each word, and each pair of neighbours.
fn terms(words: &[Word]) -> impl Iterator<Item = String> {
    let pairs = words.windows(2).map(|pair| [&pair[0].folded, " ", &pair[1].folded].concat());
    words.iter().map(|word| word.folded.clone()).chain(pairs)
}

struct Term {
    spelling: String,
    /// The clauses that have it, in order.
    clauses: Vec<usize>,
}

pub(super) struct Vocabulary {
    places: FxHashMap<String, usize>,
    /// For each place.
    weights: Vec<f32>,
    /// The median length of a clause's vector of weights.
    usual_length: f32,
}

impl Vocabulary {
    /// From each clause's words and its centred unit embedding.
    pub fn new(wordings: &[Vec<Word>], meanings: &[Vec<f32>]) -> Self {
        let weigh = |term: Term| {
            let (mut sum, count) = (Vec::new(), term.clauses.len() as f32);
            term.clauses.iter().for_each(|&clause| add(&mut sum, &meanings[clause], 1.0));
            let mean_cosine = (dot(&sum, &sum) - count) / (count * (count - 1.0));
            (libm::logf(wordings.len() as f32 / count) * mean_cosine.max(0.0), term)
        };
        let common = index(wordings).into_iter().filter(|term| term.clauses.len() >= FEWEST_CLAUSES);
        let mut kept = ranked(common.map(weigh).collect(), |(weight, term)| weight * term.clauses.len() as f32);
        kept.truncate(TERMS);

        let mut squares = vec![0.0; wordings.len()];
        for (weight, term) in &kept {
            term.clauses.iter().for_each(|&clause| squares[clause] += weight * weight);
        }
        Self {
            usual_length: ranks(&squares).get(squares.len() / 2).map_or(0.0, |&median| squares[median].sqrt()),
            weights: kept.iter().map(|(weight, _)| *weight).collect(),
            places: kept.into_iter().enumerate().map(|(place, (_, term))| (term.spelling, place)).collect(),
        }
    }

    /// The weights of the terms among some words. Its length is 1, or less if they tell less than is usual.
    pub fn vector(&self, words: &[Word]) -> Vec<f32> {
        let mut vector = vec![0.0; self.weights.len()];
        for &place in terms(words).filter_map(|term| self.places.get(&term)) {
            vector[place] = self.weights[place];
        }
        let length = dot(&vector, &vector).sqrt().max(self.usual_length).max(LEAST_USUAL_LENGTH);
        vector.into_iter().map(|weight| weight / length).collect()
    }
}

/// Every term, in the order of its first use.
fn index(wordings: &[Vec<Word>]) -> Vec<Term> {
    let (mut all, mut places) = (Vec::new(), FxHashMap::<String, usize>::default());
    for (clause, words) in wordings.iter().enumerate() {
        for spelling in terms(words) {
            let place = *places.entry(spelling.clone()).or_insert(all.len());
            if place == all.len() {
                all.push(Term { spelling, clauses: Vec::new() });
            }
            if all[place].clauses.last() != Some(&clause) {
                all[place].clauses.push(clause);
            }
        }
    }
    all
}
