//! `explain`: weighs each word by what its sentence loses without it.

use std::ops::Range;

use undertone_nets::{Backend, Passage, PassageLogits};

use crate::spec::{Class, Task};
use crate::text::Encoded;
use crate::{Model, Span, Verdict, Word};

/// A word is weighed within at most this many tokens of its sentence. A word's cost is the length of that part.
const CONTEXT: usize = 26;

/// For each word: its tokens, and the passages that hold its context with and without it.
#[derive(Default)]
pub(crate) struct Occlusions(Vec<(Range<usize>, usize, usize)>);

impl<B: Backend> Model<B> {
    pub(crate) fn occlude(&self, text: &Encoded, passages: &mut Vec<Passage>) -> Occlusions {
        let mut occlusions = Vec::new();
        let size = CONTEXT.min(self.spec().window);
        let ends_clause = |word: &&Range<usize>| text.chars_of(word).iter().all(|c| ",;:".contains(c.value));
        let clauses: Vec<_> = text.words.iter().filter(ends_clause).map(|mark| mark.end..mark.end).collect();
        for context in text.sentences().into_iter().flat_map(|sentence| text.windows(sentence, size, &clauses)) {
            let with = passages.len();
            passages.push(self.sentiment_passage(text.ids(context.clone())));
            let is_punctuation = |word| text.chars_of(word).iter().all(|c| ".,;'\"、。".contains(c.value));
            for word in text.words_in(&context).iter().filter(|word| !is_punctuation(word)) {
                occlusions.push((word.clone(), with, passages.len()));
                let after = word.end.min(context.end)..context.end;
                passages.push(self.sentiment_passage(text.ids(context.start..word.start).chain(text.ids(after))));
            }
        }
        Occlusions(occlusions)
    }

    pub(crate) fn weigh(
        &self,
        occlusions: &Occlusions,
        verdict: &Verdict,
        logits: &[PassageLogits],
        span: impl Fn(&Range<usize>) -> Span,
    ) -> Vec<Word> {
        let classes = &self.spec().questions[&Task::Sentiment].classes;
        let side = |class: &Class| match class.polarity.filter(|_| verdict.score.is_some()) {
            Some(polarity) => polarity,
            None if class.label == verdict.label => 1,
            None => -1,
        };
        let log_odds = |passage: usize| {
            let probabilities = self.probabilities(Task::Sentiment, &logits[passage].words[0]);
            let mass = |sign| {
                classes.iter().zip(&probabilities).filter(|(class, _)| side(class) == sign).map(|(_, p)| p).sum::<f32>()
            };
            ((mass(1) + 1e-6) / (mass(-1) + 1e-6)).ln()
        };
        occlusions
            .0
            .iter()
            .map(|(word, with, without)| Word { span: span(word), weight: log_odds(*with) - log_odds(*without) })
            .collect()
    }
}
