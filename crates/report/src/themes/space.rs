//! Gives each clause a point, so that those about the same matter lie close.
//!
//! A point joins the clause's embedding and its telling words. Each is centred on the file's mean, since what all of a
//! file's clauses have in common tells no theme from another.

use rustc_hash::FxHashSet;
use undertone::{Clause, add, dot};

use super::Said;
use super::vocabulary::Vocabulary;
use crate::words::{length, words};

/// The words' share in the cosine of two points.
const WORDS_SHARE: f32 = 0.45;
/// The mean embedding of complaints about many matters is at most about this long. What a longer one has beyond that
/// is a theme of the whole file, and stays in.
const LONGEST_MEAN: f32 = 0.6;
/// The mean of a few clauses says little, so it is taken as if there were this many more, at zero.
const DOUBT: f32 = 3.0;
/// A clause of fewer words than this says less, and gets a shorter point.
const FULL_LENGTH: f32 = 6.0;

/// The vector at this length, unless it is zero.
pub(super) fn with_length(mut vector: Vec<f32>, length: f32) -> Vec<f32> {
    let scale = length / dot(&vector, &vector).sqrt().max(1e-9);
    vector.iter_mut().for_each(|value| *value *= scale);
    vector
}

fn mean(vectors: impl ExactSizeIterator<Item = Vec<f32>>) -> Vec<f32> {
    let (mut mean, weight) = (Vec::new(), 1.0 / (vectors.len() as f32 + DOUBT));
    vectors.for_each(|vector| add(&mut mean, &vector, weight));
    mean
}

/// The clause's unit embedding.
pub(super) fn meaning(clause: &Clause) -> Vec<f32> {
    clause.meaning.direction()
}

fn centred(mut vector: Vec<f32>, mean: &[f32]) -> Vec<f32> {
    add(&mut vector, mean, -1.0);
    vector
}

/// The space of one file's clauses of one tone.
pub(super) struct Space {
    mean_meaning: Vec<f32>,
    vocabulary: Vocabulary,
    mean_wording: Vec<f32>,
}

impl Space {
    /// A wording counts once, however often it is repeated. Otherwise each of its words would seem to tell a theme.
    pub fn new(sample: &[Said]) -> Self {
        let mut seen = FxHashSet::default();
        let sample: Vec<_> = sample.iter().filter(|said| seen.insert(said.clause.excerpt.text.as_str())).collect();
        let mean_meaning = mean(sample.iter().map(|said| meaning(said.clause)));
        let length = dot(&mean_meaning, &mean_meaning).sqrt().min(LONGEST_MEAN);
        let mean_meaning = with_length(mean_meaning, length);
        let meanings = sample.iter().map(|said| with_length(centred(meaning(said.clause), &mean_meaning), 1.0));
        let wordings: Vec<_> = sample.iter().map(|said| words(&said.clause.excerpt.text)).collect();
        let vocabulary = Vocabulary::new(&wordings, &meanings.collect::<Vec<_>>());
        let mean_wording = mean(wordings.iter().map(|words| vocabulary.vector(words)));
        Self { mean_meaning, vocabulary, mean_wording }
    }

    /// The clause's point, whose length is at most 1.
    pub fn place(&self, clause: &Clause) -> Vec<f32> {
        let words = words(&clause.excerpt.text);
        let mut point = with_length(centred(meaning(clause), &self.mean_meaning), (1.0 - WORDS_SHARE).sqrt());
        let wording = centred(self.vocabulary.vector(&words), &self.mean_wording);
        point.extend(wording.iter().map(|value| value * WORDS_SHARE.sqrt()));
        with_length(point, libm::cbrtf((length(&words) / FULL_LENGTH).min(1.0)))
    }
}
