//! What the core's heads give for a pass, and each passage's share of it.

use crate::{Backend, Passage, Result};

/// Something for each head of the core.
#[derive(Debug, Default)]
pub struct Heads<T> {
    /// The verbalizer's.
    pub words: T,
    /// The term tagger's.
    pub tags: T,
    /// The opinion scorer's.
    pub opinions: T,
    /// The final states that were asked for.
    pub states: T,
    /// The embedder's.
    pub embeddings: T,
}

impl<T> Heads<T> {
    /// Each head's value, always in the same order.
    pub fn each(&self) -> [&T; 5] {
        [&self.words, &self.tags, &self.opinions, &self.states, &self.embeddings]
    }

    /// Changes each value, in that order.
    fn map<U>(&self, change: impl FnMut(&T) -> U) -> Heads<U> {
        let [words, tags, opinions, states, embeddings] = self.each().map(change);
        Heads { words, tags, opinions, states, embeddings }
    }
}

/// Floats in a row of the verbalizer's output, and in a state.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Widths {
    pub words: usize,
    pub state: usize,
}

/// The heads' outputs, still on the device.
pub struct Outputs<B: Backend> {
    /// `None` where no passage asked.
    pub heads: Heads<Option<B::Rows>>,
    pub(crate) widths: Widths,
}

impl<B: Backend> Outputs<B> {
    /// Brings all heads back in one read, and deals their values out to the passages that were packed.
    pub async fn read(&self, backend: &B, passages: &[Passage]) -> Result<Vec<PassageLogits>> {
        let present: Vec<_> = self.heads.each().into_iter().flatten().collect();
        let mut read = backend.read(&present).await?.into_iter();
        let mut left = self.heads.map(|head| head.as_ref().and_then(|_| read.next()).unwrap_or_default().into_iter());
        let take = |values: &mut std::vec::IntoIter<f32>, wanted: bool, count: usize| -> Vec<f32> {
            values.take(if wanted { count } else { 0 }).collect()
        };
        let deal = |passage: &Passage| {
            let (tokens, prompts) = (passage.pieces.len(), || passage.prompts.iter());
            PassageLogits {
                words: prompts().map(|_| take(&mut left.words, true, self.widths.words)).collect(),
                tags: take(&mut left.tags, passage.find_terms, tokens * PassageLogits::TAGS),
                opinions: prompts().map(|it| take(&mut left.opinions, it.opinions_of.is_some(), tokens)).collect(),
                states: prompts()
                    .map(|it| take(&mut left.states, it.states, (1 + tokens) * self.widths.state))
                    .collect(),
                embedding: take(&mut left.embeddings, passage.embed, self.widths.state),
                parts: passage.parts.iter().map(|_| take(&mut left.embeddings, true, self.widths.state)).collect(),
            }
        };
        Ok(passages.iter().map(deal).collect())
    }
}

/// The heads' outputs for one passage. What was not asked for is empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PassageLogits {
    /// For each prompt, a logit for each label word.
    pub words: Vec<Vec<f32>>,
    /// For each token, [`Self::TAGS`] logits: outside, beginning, inside.
    pub tags: Vec<f32>,
    /// For each prompt, a logit for each token: is it an opinion word of the prompt's term?
    pub opinions: Vec<Vec<f32>>,
    /// For each prompt, the final state of its mask and then of each token.
    pub states: Vec<Vec<f32>>,
    /// The text's embedding, of any length.
    pub embedding: Vec<f32>,
    /// The same for each of its parts.
    pub parts: Vec<Vec<f32>>,
}

impl PassageLogits {
    /// Tags that a token can take.
    pub const TAGS: usize = 3;

    /// Adds the answers to further prompts about the same passage.
    pub fn extend(&mut self, part: Self) {
        self.words.extend(part.words);
        self.opinions.extend(part.opinions);
        self.states.extend(part.states);
    }
}
