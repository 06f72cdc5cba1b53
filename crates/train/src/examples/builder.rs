//! Turns a labelled row into an example.

use std::collections::{BTreeMap, HashMap};

use fastrand::Rng;
use undertone::Prompter;
use undertone::spec::Task;
use undertone::text::Encoded;
use undertone_data::Row;
use undertone_nets::Passage;

use super::{Answer, EmbeddingTarget, Example};
use crate::recipe::Recipe;
use crate::sets::Set;
use crate::sets::by_id::list_of;
use crate::sets::variations::{splice, unaccented};

/// The weight of `1 − cos` with the base's embedding. It also holds back the drift that would cost the other verbs.
const REHEARSAL_WEIGHT: f32 = 3.0;

/// Rows of one set and language, which were read for the same topics.
#[derive(PartialEq, Eq, Hash)]
struct Kin<'a> {
    set: &'a str,
    language: Option<&'a str>,
    list: Option<&'a str>,
}

impl<'a> Kin<'a> {
    fn of(set: &'a Set, row: &'a Row) -> Self {
        Self { set: &set.name, language: row.lang.as_deref(), list: list_of(row) }
    }
}

/// Makes the examples of one run.
pub(crate) struct Builder<'a> {
    pub(super) prompter: &'a Prompter,
    pub(super) recipe: &'a Recipe,
    class_weights: BTreeMap<(Task, &'a str), f32>,
    /// Every term of the training rows.
    pub(super) terms: Vec<&'a str>,
    /// Whether the embedding is held where the base has it.
    rehearses: bool,
    /// The rows that may be spliced with each other.
    kin: HashMap<Kin<'a>, Vec<&'a Row>>,
}

impl<'a> Builder<'a> {
    pub fn new(prompter: &'a Prompter, recipe: &'a Recipe, sets: &'a [Set]) -> Self {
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
        let mut kin: HashMap<_, Vec<_>> = HashMap::new();
        for set in sets.iter().filter(|set| set.recipe.splice > 0.0) {
            set.train.iter().for_each(|row| kin.entry(Kin::of(set, row)).or_default().push(row));
        }
        Self { prompter, recipe, class_weights, terms, kin, rehearses: false }
    }

    /// The same, where the base's own embedding is the target in a recipe that names none.
    pub fn rehearsing(self, rehearses: bool) -> Self {
        Self { rehearses, ..self }
    }

    /// With a generator, training examples that vary from epoch to epoch; without, dev examples. A row gives one, or, if
    /// it has terms and is longer than the window, one for the terms of a window and one for its other labels.
    pub fn examples(&self, set: &Set, own: &Row, mut rng: Option<&mut Rng>) -> Vec<Example> {
        let spliced = rng.as_mut().and_then(|rng| self.spliced(set, own, rng));
        let row = spliced.as_ref().map_or(own, |(both, _)| both);
        let strip =
            row.lang.as_deref() == Some("vi") && rng.as_mut().is_some_and(|rng| rng.f32() < self.recipe.unaccented);
        let source = if strip { unaccented(&row.text) } else { row.text.clone() };
        let text = self.prompter.tokenizer().encode(&source);
        let mut has_terms = set.labels.contains_key(&Task::Term) && row.aspects.is_some();

        let adversarial = set.recipe.adversarial.unwrap_or(self.recipe.adversarial);
        let passage = self.ends(&text);
        let mut example = Example {
            passage,
            unmarked: set.recipe.unmarked,
            adversarial,
            soft: set.recipe.soft,
            ..Example::default()
        };
        let mut examples = Vec::new();
        if has_terms {
            let windows = self.prompter.windows(&text);
            let window = &windows[rng.as_mut().map_or(0, |rng| rng.usize(..windows.len()))];
            let mut terms = Example { passage: self.prompter.passage(text.ids(window.clone())), ..example.clone() };
            self.add_terms(&mut terms, set, row, &text, window);
            has_terms = windows.len() == 1;
            if has_terms { example = terms } else { examples.push(terms) }
        }
        for task in [Task::Sentiment, Task::Sarcasm].into_iter().filter(|task| set.labels.contains_key(task)) {
            if let Some(answer) = self.answer(set, task, row.label.as_deref()) {
                example.ask(self.prompter.question(&example.passage, task, None), answer);
            }
        }
        if set.labels.contains_key(&Task::Topic) && row.aspects.is_some() {
            self.add_topics(&mut example, set, row, rng.as_deref_mut());
        }
        if let Some(rng) = rng.filter(|_| examples.is_empty()) {
            if has_terms {
                self.add_terms_by_name(&mut example, set, row, rng);
                self.add_words(&mut example, &text, rng);
            }
            if set.recipe.unlabelled && set.recipe.soft > 0.0 {
                let question = self.prompter.question(&example.passage, Task::Sentiment, None);
                example.ask(question, Answer::new(Task::Sentiment, 0, 1.0));
                example.soft = 1.0;
            }
            match &spliced {
                Some((_, second)) => self.add_halves(&mut example, set, &text, [own, second], rng),
                None => self.add_embedding(&mut example, set, row),
            }
        }
        examples.into_iter().chain([example]).filter(Example::is_useful).collect()
    }

    fn add_embedding(&self, example: &mut Example, set: &Set, row: &Row) {
        let rehearsal = (self.rehearses && !set.labels.contains_key(&Task::Term)).then_some(REHEARSAL_WEIGHT);
        let weight = self.recipe.embedding.as_ref().map(|it| it.weight).or(rehearsal);
        let target = |weight| EmbeddingTarget { pieces: self.whole(&row.text).pieces, vector: Vec::new(), weight };
        example.embedding = weight.filter(|_| set.recipe.embedding && self.prompter.spec().embeds).map(target);
        example.passage.embed = example.embedding.is_some();
    }

    /// A text as one passage, with nothing asked yet.
    pub fn whole(&self, text: &str) -> Passage {
        self.ends(&self.prompter.tokenizer().encode(text))
    }

    /// A long text keeps its opening and its end, where verdicts tend to stand.
    fn ends(&self, text: &Encoded) -> Passage {
        let (count, size) = (text.tokens.len(), self.prompter.spec().window);
        let head = count.min(size / 2);
        self.prompter.passage(text.ids(0..head).chain(text.ids(head.max((count + head).saturating_sub(size))..count)))
    }

    /// The row with a second one after it, and that one, if both fit a window.
    fn spliced<'r>(&'r self, set: &'r Set, row: &'r Row, rng: &mut Rng) -> Option<(Row, &'r Row)> {
        let connectives =
            self.recipe.connectives.get(row.lang.as_deref()?).filter(|_| rng.f32() < set.recipe.splice)?;
        let second = *rng.choice(self.kin.get(&Kin::of(set, row))?)?;
        let both = splice(row, rng.choice(connectives)?, second);
        (self.prompter.tokenizer().encode(&both.text).tokens.len() <= self.prompter.spec().window)
            .then_some((both, second))
    }

    /// A label's share of the loss.
    pub fn weight(&self, set: &Set, task: Task, label: &str) -> f32 {
        [self.class_weights.get(&(task, label)), set.recipe.weights.get(label)].into_iter().flatten().product()
    }

    /// `None` for a label that the model does not have.
    pub fn answer(&self, set: &Set, task: Task, label: Option<&str>) -> Option<Answer> {
        let (question, label) = (self.prompter.spec().questions.get(&task)?, label?);
        let class = question.class(label)?;
        let neutral = question.classes.iter().position(|class| class.polarity == Some(0));
        let never_used = |&neutral: &usize| {
            neutral != class
                && set.labels.get(&task).is_some_and(|used| !used.contains_key(&question.classes[neutral].label))
        };
        let weight = self.weight(set, task, label);
        Some(Answer { unused: neutral.filter(never_used), ..Answer::new(task, class, weight) })
    }
}
