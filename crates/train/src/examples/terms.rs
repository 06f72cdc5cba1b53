//! What a row's terms teach: where they are, their labels, their opinion words, and the weights of `explain`.

use std::ops::Range;

use fastrand::Rng;
use undertone::spec::Task;
use undertone::text::Encoded;
use undertone::{ABSENT, in_passage};
use undertone_data::{Aspect, Row};

use super::{Answer, Builder, Example};
use crate::sets::Set;

/// How often a row with terms is asked about another row's term, which must be absent.
const STRANGER: f32 = 0.15;
/// The weight of one word's prompt.
const WORD_WEIGHT: f32 = 0.15;
/// The share of a word's target that goes to the other classes. It holds positive and negative level on a plain word.
const WORD_DOUBT: f32 = 0.1;

fn terms(row: &Row) -> impl Iterator<Item = &Aspect> {
    row.aspects.iter().flatten().filter(|aspect| aspect.span.is_some())
}

impl Builder<'_> {
    pub(super) fn add_terms(&self, example: &mut Example, set: &Set, row: &Row, text: &Encoded, window: &Range<usize>) {
        let bytes: Vec<usize> = text.source.char_indices().map(|(at, _)| at).collect();
        let locate = |span: &Range<usize>| {
            let [start, end] = [span.start, span.end].map(|at| bytes.get(at).copied().unwrap_or(text.source.len()));
            in_passage(&text.tokens_in(&(start..end)), window)
        };
        let (length, spans) = (example.passage.pieces.len(), self.prompter.spec().spans);
        let mut tags = vec![0; length];
        let located = terms(row).filter_map(|term| Some((term, locate(term.span.as_ref()?))));
        for (term, tokens) in located.filter(|(_, tokens)| !tokens.is_empty()) {
            tags[tokens.clone()].fill(2);
            tags[tokens.start] = 1;
            let Some(mut answer) = self.answer(set, Task::Term, term.label.as_deref()) else { continue };
            if let Some(opinions) = term.opinions.as_ref().filter(|_| spans) {
                answer.opinions = vec![false; length];
                opinions.iter().for_each(|span| answer.opinions[locate(span)].fill(true));
            }
            example.ask(self.prompter.term_question(&example.passage, tokens, !answer.opinions.is_empty()), answer);
        }
        if spans && set.recipe.unmarked > 0.0 {
            (example.passage.find_terms, example.tags) = (true, tags);
        }
    }

    /// Asks about one of the row's terms as a topic, and about a stranger. This makes names work that no set lists.
    pub(super) fn add_terms_by_name(&self, example: &mut Example, set: &Set, row: &Row, rng: &mut Rng) {
        let agreed = |own: &&Aspect| terms(row).all(|other| other.term != own.term || other.label == own.label);
        let own = rng.choice(terms(row).filter(agreed).collect::<Vec<_>>());
        if let Some(own) = own.filter(|_| rng.f32() < set.recipe.named) {
            self.add_topic(example, set, &own.term, own.label.as_deref(), 0.7, None);
        }
        let stranger = rng.choice(&self.terms).filter(|term| !row.text.to_lowercase().contains(&term.to_lowercase()));
        if let Some(stranger) = stranger.filter(|_| rng.f32() < STRANGER) {
            self.add_topic(example, set, stranger, Some(ABSENT), 0.5, None);
        }
    }

    /// Asks as `explain` does. An opinion word has its term's label; any other word, and no word at all, is neutral.
    pub(super) fn add_words(&self, example: &mut Example, text: &Encoded, rng: &mut Rng) {
        let questions = &self.prompter.spec().questions;
        let Some((whole, term)) = questions.get(&Task::Sentiment).zip(questions.get(&Task::Term)) else { return };
        let Some(neutral) = whole.classes.iter().position(|class| class.polarity == Some(0)) else { return };
        let (mut opinions, mut plain) = (Vec::new(), vec![(0..0, neutral)]);
        for word in text.words.iter().map(|word| word.start + 1..word.end + 1) {
            match example.answers.iter().find(|answer| answer.opinions.get(word.start) == Some(&true)) {
                Some(answer) => opinions.extend(whole.class(&term.classes[answer.class].label).map(|it| (word, it))),
                None => plain.push((word, neutral)),
            }
        }
        rng.shuffle(&mut opinions);
        rng.shuffle(&mut plain[1..]);
        opinions.truncate(2);
        plain.truncate(if opinions.is_empty() { 0 } else { 3 });
        for (word, class) in opinions.into_iter().chain(plain) {
            let mut soft = vec![WORD_DOUBT / (whole.classes.len() - 1) as f32; whole.classes.len()];
            soft[class] = 1.0 - WORD_DOUBT;
            let answer = Answer { soft, ..Answer::new(Task::Sentiment, class, WORD_WEIGHT) };
            example.ask(self.prompter.word_question(&example.passage, word), answer);
        }
    }
}
