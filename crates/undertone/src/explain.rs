//! `explain`: weighs each word by what a mask that sees only that word makes of it.
//!
//! A word's states carry its context, so "good" after "not" reads as negative. The markers' states carry the whole
//! text's tone, which is taken off again by way of a mask that sees nothing else.

use std::ops::Range;

use undertone_nets::{Backend, Passage};

use crate::prompter::in_passage;
use crate::spec::{Class, Task};
use crate::text::{Encoded, starting_in};
use crate::{Model, Verdict};

impl<B: Backend> Model<B> {
    /// Adds to a window's passage a prompt that sees no word, then one for each of the `words` that start in it. Returns
    /// those words.
    pub(crate) fn ask_about_words(
        &self,
        text: &Encoded,
        words: &[Range<usize>],
        window: &Range<usize>,
        passage: &mut Passage,
    ) -> Vec<Range<usize>> {
        let is_punctuation = |word| text.chars_of(word).iter().all(|c| ".,;'\"、。،؛".contains(c.value));
        let own: Vec<_> = starting_in(words, window).iter().filter(|word| !is_punctuation(word)).cloned().collect();
        for view in std::iter::once(0..0).chain(own.iter().map(|word| in_passage(word, window))) {
            passage.prompts.push(self.prompter.word_question(passage, view));
        }
        own
    }

    /// Each word's weight, from the answers to the prompts that [`Self::ask_about_words`] added.
    pub(crate) fn weigh_words(&self, verdict: &Verdict, answers: &[Vec<f32>]) -> Vec<f32> {
        let classes = &self.spec().questions[&Task::Sentiment].classes;
        let side = |class: &Class| match class.polarity.filter(|_| verdict.score.is_some()) {
            Some(polarity) => polarity,
            None if class.label == verdict.label => 1,
            None => -1,
        };
        let log_odds = |words: &Vec<f32>| {
            let probabilities = self.spec().probabilities(Task::Sentiment, words);
            let mass = |sign| {
                classes.iter().zip(&probabilities).filter(|(class, _)| side(class) == sign).map(|(_, p)| p).sum::<f32>()
            };
            ((mass(1) + 1e-6) / (mass(-1) + 1e-6)).ln()
        };
        let Some((wordless, words)) = answers.split_first() else { return Vec::new() };
        let tone = log_odds(wordless);
        words.iter().map(|word| log_odds(word) - tone).collect()
    }
}
