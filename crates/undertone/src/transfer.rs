//! What a cross-lingual model reads besides a text's states: its topic, and its lexicon words.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use undertone_nets::ALIGNMENT;
use undertone_nets::transfer::TransferConfig;

use crate::spec::argmax;
use crate::text::{Vocabulary, is_han};

/// LDA's prior on a text's topics, and on a topic's words.
pub const LDA_PRIORS: [f32; 2] = [0.1, 0.01];
/// Lexicon entries longer than this many characters are never matched.
const LONGEST_ENTRY: usize = 24;

/// The description of a cross-lingual model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TransferSpec {
    /// The network's sizes.
    pub network: TransferConfig,
    /// One topic model for each language, or none.
    pub topics: Vec<Topics>,
    /// Normalised words, and whether each is positive.
    pub lexicon: BTreeMap<String, bool>,
}

/// An LDA model whose words are pieces.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Topics {
    /// How often each piece was assigned to each topic.
    pub counts: BTreeMap<u32, Vec<u32>>,
    /// Each topic's count over all pieces.
    pub totals: Vec<u32>,
    /// The mean vector of each topic's top words. Empty where the network reads the distribution of topics.
    pub vectors: Vec<Vec<f32>>,
}

impl Topics {
    /// A text's share of each topic, by expectation maximisation with the topics fixed.
    pub fn distribution(&self, pieces: &[u32]) -> Vec<f32> {
        let ([alpha, beta], topics) = (LDA_PRIORS, self.totals.len());
        let likelihood =
            |(count, total): (&u32, &u32)| (*count as f32 + beta) / (*total as f32 + beta * self.counts.len() as f32);
        let known = pieces.iter().filter_map(|piece| self.counts.get(piece));
        let words: Vec<Vec<f32>> =
            known.map(|counts| counts.iter().zip(&self.totals).map(likelihood).collect()).collect();
        let mut shares = vec![1.0; topics];
        for _ in 0..20 {
            let mut next = vec![alpha; topics];
            for word in &words {
                let joint = || word.iter().zip(&shares).map(|(likelihood, share)| likelihood * share);
                let total: f32 = joint().sum();
                next.iter_mut().zip(joint()).for_each(|(next, joint)| *next += joint / total);
            }
            let total: f32 = next.iter().sum();
            shares = next.into_iter().map(|count| count / total).collect();
        }
        shares
    }

    /// Floats in a text's representation.
    pub fn width(&self) -> usize {
        self.vectors.first().map_or(self.totals.len().next_multiple_of(ALIGNMENT), Vec::len)
    }
}

impl TransferSpec {
    pub(crate) fn is_consistent(&self) -> bool {
        let fits = |topics: &Topics| {
            Some(topics.width()) == self.network.topic_width
                && topics.counts.values().all(|counts| counts.len() == topics.totals.len())
                && [0, topics.totals.len()].contains(&topics.vectors.len())
                && topics.vectors.iter().all(|vector| vector.len() == topics.width())
        };
        self.topics.is_empty() == self.network.topic_width.is_none()
            && self.topics.iter().all(fits)
            && self.network.appended <= 1024
    }

    /// The text's topic representation, by the language whose model knows most of its pieces.
    pub fn topic(&self, pieces: &[u32]) -> Vec<f32> {
        let known = |topics: &&Topics| pieces.iter().filter(|piece| topics.counts.contains_key(piece)).count();
        let Some(topics) = self.topics.iter().max_by_key(known) else { return Vec::new() };
        let mut shares = topics.distribution(pieces);
        topics.vectors.get(argmax(&shares)).cloned().unwrap_or_else(|| {
            shares.resize(topics.width(), 0.0);
            shares
        })
    }

    /// The tokens of the lexicon's words in a passage, each with 1 for negative or 2 for positive. The longest entry
    /// wins, and in a script with spaces an entry is whole words.
    pub fn matches(&self, pieces: &[u32], vocabulary: &Vocabulary) -> Vec<[u32; 2]> {
        let (mut text, mut chars) = (String::new(), Vec::new());
        for (token, &piece) in (0..).zip(pieces) {
            for c in vocabulary.spell(piece) {
                chars.push((text.len(), c, token));
                text.push(c);
            }
        }
        let letter = |at: usize| chars.get(at).is_some_and(|&(_, c, _)| c.is_alphanumeric() && !is_han(c));
        let is_edge = |at: usize| at == 0 || !(letter(at - 1) && letter(at));
        let (mut found, mut start) = (Vec::new(), 0);
        while start < chars.len() {
            let ends = (start + 1..=chars.len().min(start + LONGEST_ENTRY))
                .rev()
                .filter(|&end| is_edge(start) && is_edge(end));
            let entry = |end: usize| &text[chars[start].0..chars.get(end).map_or(text.len(), |next| next.0)];
            match ends.into_iter().find_map(|end| Some((end, *self.lexicon.get(entry(end))?))) {
                Some((end, positive)) => {
                    found.extend((chars[start].2..=chars[end - 1].2).map(|token| [token, 1 + u32::from(positive)]));
                    start = end;
                }
                None => start += 1,
            }
        }
        found
    }

    /// Matches cut to the stored count, or padded to it with the passage's end marker.
    pub fn fit(&self, mut matches: Vec<[u32; 2]>, tokens: usize) -> Vec<[u32; 2]> {
        matches.resize(self.network.appended, [tokens as u32 - 1, 0]);
        matches
    }
}
