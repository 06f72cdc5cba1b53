//! Makes up passages for a teacher to answer, by cutting, joining and blurring rows (Tang et al. 2019). They need no
//! labels, so there are as many as a run has steps for, and every text is asked about every task.

use std::collections::HashSet;
use std::ops::Range;

use fastrand::Rng;
use undertone::Reader;
use undertone::spec::Task;
use undertone_data::Row;

use crate::augment::unaccented;
use crate::dataset::Set;
use crate::examples::{Answer, Example, TOPIC_WEIGHT};
use crate::recipe::Recipe;

/// The most words that are taken of a row.
const MAX_WORDS: usize = 64;
/// The most pieces of a term that is looked for, and the most terms that a passage is asked about.
const TERM_PIECES: usize = 6;
const TERMS: usize = 3;
/// How often a second row follows, and how often a word of a blurred passage is replaced by one of a third.
const JOINED: f32 = 0.25;
const REPLACED: f32 = 0.12;

/// Each word's pieces.
type Words = Vec<Vec<u32>>;

pub(crate) struct Drills<'a> {
    reader: &'a Reader,
    recipe: &'a Recipe,
    /// The pieces of every term that some row marks.
    terms: HashSet<Vec<u32>>,
    topics: Vec<&'a String>,
}

impl<'a> Drills<'a> {
    pub fn new(reader: &'a Reader, recipe: &'a Recipe, sets: &'a [Set]) -> Self {
        let aspects = sets.iter().flat_map(|set| &set.train).flat_map(|row| row.aspects.iter().flatten());
        let terms = aspects.filter(|aspect| aspect.span.is_some() && recipe.teacher.is_some()).map(|term| {
            let name = reader.tokenizer().encode(&term.term);
            name.tokens.iter().skip_while(|token| token.chars.is_empty()).map(|token| token.id).collect()
        });
        let topics = recipe.topics.values().flatten().chain(sets.iter().flat_map(|set| &set.topics)).collect();
        Self { reader, recipe, terms: terms.collect(), topics }
    }

    pub fn example(&self, set: &Set, row: &Row, rng: &mut Rng) -> Example {
        let another = |rng: &mut Rng| self.excerpt(&set.train[rng.usize(..set.train.len())], rng);
        let mut words = self.excerpt(row, rng);
        if rng.f32() < JOINED {
            let connective = row.lang.as_ref().and_then(|lang| rng.choice(self.recipe.connectives.get(lang)?));
            let connective = self.reader.tokenizer().encode(connective.map_or("", String::as_str));
            words.push(connective.ids(0..connective.tokens.len()).collect());
            words.extend(another(rng));
        }
        if rng.bool() {
            let others = another(rng);
            for word in &mut words {
                rng.choice(&others)
                    .filter(|_| rng.f32() < REPLACED)
                    .into_iter()
                    .for_each(|other| word.clone_from(other));
            }
        }
        let passage = self.reader.passage(words.into_iter().flatten().take(self.reader.spec().window));
        let mut example = Example { passage, teacher_share: 1.0, ..Example::default() };
        self.ask(&mut example, set, rng);
        example
    }

    /// A run of a row's words: from its start, of one sentence, or from anywhere.
    fn excerpt(&self, row: &Row, rng: &mut Rng) -> Words {
        let strip = row.lang.as_deref() == Some("vi") && rng.f32() < self.recipe.unaccented;
        let source = if strip { unaccented(&row.text) } else { row.text.clone() };
        let text = self.reader.tokenizer().encode(&source);
        let words = match rng.usize(..4) {
            0 | 1 => &text.words[..],
            2 => rng.choice(text.sentences()).map_or(&[][..], |sentence| text.words_in(&sentence)),
            _ => {
                let length = rng.usize(1..=text.words.len().max(1)).min(text.words.len());
                &text.words[rng.usize(..=text.words.len() - length)..][..length]
            }
        };
        words.iter().take(MAX_WORDS).map(|word| text.ids(word.clone()).collect()).collect()
    }

    fn ask(&self, example: &mut Example, set: &Set, rng: &mut Rng) {
        let (spec, Example { passage, answers, tags, .. }) = (self.reader.spec(), example);
        let has = |task| spec.questions.contains_key(&task);
        let open = |task, weight| Answer { task, class: 0, weight, unused: None, opinions: Vec::new() };
        for task in [Task::Sentiment, Task::Sarcasm] {
            if has(task) && (task == Task::Sentiment || set.labels.contains_key(&task)) {
                self.reader.ask(passage, task, None);
                answers.push(open(task, 1.0));
            }
        }
        let length = passage.pieces.len();
        for term in self.mentions(&passage.pieces, rng).into_iter().filter(|_| has(Task::Term)) {
            let opinions = spec.spans && rng.bool();
            self.reader.ask_term(passage, term, opinions);
            answers.push(Answer { opinions: vec![false; usize::from(opinions) * length], ..open(Task::Term, 1.0) });
        }
        let own = rng.choice(&set.topics).and_then(|topic| self.recipe.topics.get(topic));
        for name in [own.and_then(|names| rng.choice(names)), rng.choice(&self.topics).copied().filter(|_| rng.bool())]
        {
            if let Some(name) = name.filter(|_| has(Task::Topic)) {
                self.reader.ask(passage, Task::Topic, Some(&self.reader.tokenizer().encode(name)));
                answers.push(open(Task::Topic, TOPIC_WEIGHT));
            }
        }
        (passage.find_terms, *tags) = (spec.spans, vec![0; usize::from(spec.spans) * length]);
    }

    /// A few places where a known term stands.
    fn mentions(&self, pieces: &[u32], rng: &mut Rng) -> Vec<Range<usize>> {
        let longest = |start: usize| {
            let ends = start + 1..(start + TERM_PIECES + 1).min(pieces.len());
            ends.rev().map(|end| start..end).find(|span| self.terms.contains(&pieces[span.clone()]))
        };
        rng.choose_multiple((1..pieces.len()).filter_map(longest), TERMS)
    }
}
