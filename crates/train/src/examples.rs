//! Turns a labelled row into a passage with the answers that its prompts and tokens should get.

use std::collections::BTreeMap;
use std::ops::Range;

use fastrand::Rng;
use serde::{Deserialize, Serialize};
use undertone::spec::Task;
use undertone::text::Encoded;
use undertone::{ABSENT, Reader};
use undertone_data::{Aspect, Row};
use undertone_nets::Passage;

use crate::augment::{splice, unaccented};
use crate::dataset::{Set, aspect_task};
use crate::recipe::Recipe;

/// Absent topics that a training row is asked about. Each costs a prompt, and most are easy.
const ABSENT_TOPICS: usize = 3;
/// How often a row with terms is also asked about one by name: its own, or a stranger that must be absent. This is
/// what makes names work that no set lists.
const NAMED_TERM: f32 = 0.15;

/// The right answer to one prompt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// What was asked.
    pub task: Task,
    /// The right class.
    pub class: usize,
    /// Its share of the loss.
    pub weight: f32,
    /// A class that the set never uses, and so says little about: neutral, in a set of two polarities.
    pub unused: Option<usize>,
    /// For each token, whether it is an opinion word of the term. Empty where that is not known.
    pub opinions: Vec<bool>,
}

/// A passage with its answers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Example {
    /// What the network reads.
    pub passage: Passage,
    /// One for each prompt.
    pub answers: Vec<Answer>,
    /// For each token: 0 outside a term, 1 at its beginning, 2 inside. Empty unless the passage finds terms.
    pub tags: Vec<u8>,
    /// The weight of the tokens outside terms.
    pub unmarked: f32,
    /// How far training shifts its embeddings against the model, as a share of a word embedding's length.
    #[serde(skip)]
    pub adversarial: f32,
}

/// Makes the examples of one run.
pub(crate) struct Builder<'a> {
    reader: &'a Reader,
    recipe: &'a Recipe,
    class_weights: BTreeMap<(Task, &'a str), f32>,
    terms: Vec<&'a str>,
}

impl<'a> Builder<'a> {
    pub fn new(reader: &'a Reader, recipe: &'a Recipe, sets: &'a [Set]) -> Self {
        let mut counts: BTreeMap<(Task, &str), f32> = BTreeMap::new();
        for (&task, labels) in sets.iter().filter(|_| recipe.balance).flat_map(|set| &set.labels) {
            labels.iter().for_each(|(label, &count)| *counts.entry((task, label)).or_default() += count as f32);
        }
        // The inverse square root of a class's count, scaled to a mean of 1 over the rows: full inverse weights would
        // trade too much accuracy for the rare classes.
        let sum = |task: Task, power: f32| {
            counts.iter().filter(|(key, _)| key.0 == task).map(|(_, count)| count.powf(power)).sum::<f32>()
        };
        let class_weights =
            counts.iter().map(|(&key, count)| (key, sum(key.0, 1.0) / sum(key.0, 0.5) / count.sqrt())).collect();
        let aspects = sets.iter().flat_map(|set| &set.train).flat_map(|row| row.aspects.iter().flatten());
        let terms = aspects.filter(|aspect| aspect.span.is_some()).map(|aspect| aspect.term.as_str()).collect();
        Self { reader, recipe, class_weights, terms }
    }

    /// With a generator, a training example that varies from epoch to epoch; without, a dev example.
    pub fn example(&self, set: &Set, row: &Row, mut rng: Option<&mut Rng>) -> Example {
        let spliced = rng.as_mut().and_then(|rng| self.spliced(set, row, rng));
        let row = spliced.as_ref().unwrap_or(row);
        let strip =
            row.lang.as_deref() == Some("vi") && rng.as_mut().is_some_and(|rng| rng.f32() < self.recipe.unaccented);
        let source = if strip { unaccented(&row.text) } else { row.text.clone() };
        let text = self.reader.tokenizer().encode(&source);
        let aspects = |task| row.aspects.iter().flatten().filter(move |aspect| aspect_task(aspect) == task);
        let has_terms = set.labels.contains_key(&Task::Term) && row.aspects.is_some();

        let adversarial = set.recipe.adversarial.unwrap_or(self.recipe.adversarial);
        let mut example = Example { unmarked: set.recipe.unmarked, adversarial, ..Example::default() };
        if has_terms {
            let windows = self.reader.windows(&text);
            let window = &windows[rng.as_mut().map_or(0, |rng| rng.usize(..windows.len()))];
            example.passage = self.reader.passage(text.ids(window.clone()));
            self.add_terms(&mut example, set, &text, window, aspects(Task::Term));
            if windows.len() > 1 {
                return example;
            }
        } else {
            example.passage = self.ends(&text);
        }
        for task in [Task::Sentiment, Task::Sarcasm].into_iter().filter(|task| set.labels.contains_key(task)) {
            if let Some(answer) = self.answer(set, task, row.label.as_deref()) {
                self.reader.ask(&mut example.passage, task, None);
                example.answers.push(answer);
            }
        }
        if set.labels.contains_key(&Task::Topic) && row.aspects.is_some() {
            self.add_topics(&mut example, set, aspects(Task::Topic).collect(), rng.as_deref_mut());
        }
        let named = has_terms && self.reader.spec().questions.contains_key(&Task::Topic);
        if let Some(rng) = rng.filter(|_| named) {
            if let Some(own) = rng.choice(aspects(Task::Term).collect::<Vec<_>>()).filter(|_| rng.f32() < NAMED_TERM) {
                self.add_topic(&mut example, set, &own.term, own.label.as_deref(), 0.5);
            }
            let stranger =
                rng.choice(&self.terms).filter(|term| !row.text.to_lowercase().contains(&term.to_lowercase()));
            if let Some(stranger) = stranger.filter(|_| rng.f32() < NAMED_TERM) {
                self.add_topic(&mut example, set, stranger, Some(ABSENT), 0.5);
            }
        }
        example
    }

    /// A text as one passage, with nothing asked yet.
    pub fn whole(&self, text: &str) -> Passage {
        self.ends(&self.reader.tokenizer().encode(text))
    }

    /// A long text keeps its opening and its end, where verdicts tend to stand.
    fn ends(&self, text: &Encoded) -> Passage {
        let (count, size) = (text.tokens.len(), self.reader.spec().window);
        let head = count.min(size / 2);
        self.reader.passage(text.ids(0..head).chain(text.ids(head.max((count + head).saturating_sub(size))..count)))
    }

    fn spliced(&self, set: &Set, row: &Row, rng: &mut Rng) -> Option<Row> {
        let connectives = self.recipe.connectives.get(row.lang.as_deref()?).filter(|_| set.recipe.splice > 0.0)?;
        let other = rng.choice(&set.train).filter(|other| other.lang == row.lang && rng.f32() < set.recipe.splice)?;
        Some(splice(row, rng.choice(connectives)?, other))
    }

    /// A label's share of the loss.
    pub fn weight(&self, set: &Set, task: Task, label: &str) -> f32 {
        [self.class_weights.get(&(task, label)), set.recipe.weights.get(label)].into_iter().flatten().product()
    }

    /// `None` for a label that the model does not have.
    pub fn answer(&self, set: &Set, task: Task, label: Option<&str>) -> Option<Answer> {
        let (question, label) = (self.reader.spec().questions.get(&task)?, label?);
        let class = question.class(label)?;
        let neutral = question.classes.iter().position(|class| class.polarity == Some(0));
        let never_used = |&neutral: &usize| {
            neutral != class
                && set.labels.get(&task).is_some_and(|used| !used.contains_key(&question.classes[neutral].label))
        };
        let weight = self.weight(set, task, label);
        Some(Answer { task, class, weight, unused: neutral.filter(never_used), opinions: Vec::new() })
    }

    fn add_terms<'r>(
        &self,
        example: &mut Example,
        set: &Set,
        text: &Encoded,
        window: &Range<usize>,
        terms: impl Iterator<Item = &'r Aspect>,
    ) {
        let bytes: Vec<usize> = text.source.char_indices().map(|(at, _)| at).collect();
        let locate = |span: &Range<usize>| {
            let [start, end] = [span.start, span.end].map(|at| bytes.get(at).copied().unwrap_or(text.source.len()));
            let tokens = text.tokens_in(&(start..end));
            let [start, end] =
                [tokens.start, tokens.end].map(|token| token.clamp(window.start, window.end) + 1 - window.start);
            start..end
        };
        let (length, spans) = (example.passage.pieces.len(), self.reader.spec().spans);
        let mut tags = vec![0; length];
        for (term, tokens) in
            terms.filter_map(|term| Some((term, locate(term.span.as_ref()?)))).filter(|(_, tokens)| !tokens.is_empty())
        {
            tags[tokens.clone()].fill(2);
            tags[tokens.start] = 1;
            let Some(mut answer) = self.answer(set, Task::Term, term.label.as_deref()) else { continue };
            if let Some(opinions) = term.opinions.as_ref().filter(|_| spans) {
                answer.opinions = vec![false; length];
                opinions.iter().for_each(|span| answer.opinions[locate(span)].fill(true));
            }
            self.reader.ask_term(&mut example.passage, tokens, !answer.opinions.is_empty());
            example.answers.push(answer);
        }
        if spans && set.recipe.unmarked > 0.0 {
            (example.passage.find_terms, example.tags) = (true, tags);
        }
    }

    fn add_topics(&self, example: &mut Example, set: &Set, listed: Vec<&Aspect>, mut rng: Option<&mut Rng>) {
        let mut absent: Vec<&String> =
            set.topics.iter().filter(|topic| listed.iter().all(|aspect| aspect.term != **topic)).collect();
        let all = absent.len();
        if let Some(rng) = &mut rng {
            rng.shuffle(&mut absent);
            absent.truncate(ABSENT_TOPICS);
        } else {
            Rng::with_seed(example.passage.pieces.len() as u64).shuffle(&mut absent);
            absent.truncate(8);
        }
        let stands_for = (all as f32 / absent.len() as f32).clamp(1.0, 2.0);
        let never = rng.as_mut().and_then(|rng| rng.choice(&set.recipe.never).filter(|_| rng.f32() < 0.4));
        let listed = listed.iter().map(|aspect| (&aspect.term, aspect.label.as_deref(), 1.0));
        let absent = absent.into_iter().map(|topic| (topic, Some(ABSENT), stands_for));
        for (topic, label, weight) in listed.chain(absent).chain(never.map(|topic| (topic, Some(ABSENT), 1.0))) {
            let names = self.recipe.topics.get(topic).map_or(&[][..], Vec::as_slice);
            let name = rng.as_mut().and_then(|rng| rng.choice(names).filter(|_| rng.f32() < 0.8));
            self.add_topic(example, set, name.unwrap_or(topic), label, 0.5 * weight);
        }
    }

    fn add_topic(&self, example: &mut Example, set: &Set, name: &str, label: Option<&str>, weight: f32) {
        if let Some(answer) = self.answer(set, Task::Topic, label) {
            self.reader.ask(&mut example.passage, Task::Topic, Some(&self.reader.tokenizer().encode(name)));
            example.answers.push(Answer { weight: answer.weight * weight, ..answer });
        }
    }
}

impl Example {
    /// Whether the example teaches anything.
    pub fn is_useful(&self) -> bool {
        !self.answers.is_empty() || self.passage.find_terms
    }
}
