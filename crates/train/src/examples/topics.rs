//! What a row's topics teach: their labels, which are absent, and which clause speaks of them.

use std::ops::Range;

use fastrand::Rng;
use undertone::ABSENT;
use undertone::spec::Task;
use undertone::text::Encoded;
use undertone_data::{Aspect, Row};
use undertone_nets::Prompt;

use super::{Answer, Builder, Example};
use crate::sets::Set;
use crate::sets::variations::topic_label;

/// The most absent topics that a training row, and a dev row, is asked about. Each costs a prompt, and most are easy.
const ABSENT_IN_TRAINING: usize = 5;
const ABSENT_IN_DEV: usize = 16;
/// The most rows of the loss that one of them stands for, where there are more.
const STANDS_FOR: f32 = 1.6;
/// The weight of one topic's prompt, against the whole text's.
const TOPIC_WEIGHT: f32 = 0.5;

fn topics(row: &Row) -> impl Iterator<Item = &Aspect> {
    row.aspects.iter().flatten().filter(|aspect| aspect.span.is_none())
}

fn is_absent(topic: &Aspect) -> bool {
    topic.label.as_deref() == Some(ABSENT)
}

impl Builder<'_> {
    pub(super) fn add_topics(&self, example: &mut Example, set: &Set, row: &Row, mut rng: Option<&mut Rng>) {
        let unlisted = set.topics.iter().filter(|topic| topics(row).all(|aspect| aspect.term != **topic));
        let mut absent: Vec<_> =
            topics(row).filter(|topic| is_absent(topic)).map(|it| &it.term).chain(unlisted).collect();
        let (all, mut fixed) = (absent.len(), Rng::with_seed(example.passage.pieces.len() as u64));
        let most = if rng.is_some() { ABSENT_IN_TRAINING } else { ABSENT_IN_DEV };
        rng.as_deref_mut().unwrap_or(&mut fixed).shuffle(&mut absent);
        absent.truncate(most);
        let stands_for = (all as f32 / absent.len() as f32).clamp(1.0, STANDS_FOR);
        let never = rng.as_mut().and_then(|rng| rng.choice(&set.recipe.never).filter(|_| rng.f32() < 0.4));
        let present = topics(row).filter(|topic| !is_absent(topic)).map(|it| (&it.term, it.label.as_deref(), 1.0));
        let absent = absent.into_iter().map(|topic| (topic, Some(ABSENT), stands_for));
        for (topic, label, weight) in present.chain(absent).chain(never.map(|topic| (topic, Some(ABSENT), 1.0))) {
            let name = self.name(set, topic, rng.as_deref_mut());
            self.add_topic(example, set, name, label, TOPIC_WEIGHT * weight, None);
        }
    }

    /// In training, any of the topic's names; on dev rows, its first.
    fn name<'n>(&'n self, set: &'n Set, topic: &'n String, rng: Option<&mut Rng>) -> &'n str {
        let others = self.recipe.topics.get(topic).map_or(&[][..], Vec::as_slice);
        match (set.topic_names.get(topic), rng) {
            (Some(names), Some(rng)) => rng.choice(names),
            (Some(names), None) => names.first(),
            (None, Some(rng)) => rng.choice(others).filter(|_| rng.f32() < 0.8),
            (None, None) => None,
        }
        .unwrap_or(topic)
    }

    /// Asks each half of a spliced row alone, as `aspects` asks a clause: for its own label, and about a topic of each.
    pub(super) fn add_halves(
        &self,
        example: &mut Example,
        set: &Set,
        text: &Encoded,
        halves: [&Row; 2],
        rng: &mut Rng,
    ) {
        let second_chars = halves[1].text.chars().count();
        let Some((seam, _)) = text.source.char_indices().nth_back(second_chars.saturating_sub(1)) else { return };
        if !set.labels.contains_key(&Task::Topic) || text.tokens.len() > self.prompter.spec().window {
            return;
        }
        let seam = 1 + text.tokens_in(&(seam..text.source.len())).start;
        let views = || halves.into_iter().zip([1..seam, seam..1 + text.tokens.len()]);
        for (half, view) in views() {
            if let Some(answer) = self.answer(set, Task::Sentiment, half.label.as_deref()) {
                let question = self.prompter.question(&example.passage, Task::Sentiment, None);
                example.ask(Prompt { view: Some(view), ..question }, Answer { weight: 0.5 * answer.weight, ..answer });
            }
            let present: Vec<_> = topics(half).filter(|topic| topic.label.is_some() && !is_absent(topic)).collect();
            let Some(topic) = rng.choice(present) else { continue };
            let name = self.name(set, &topic.term, Some(rng));
            for (half, view) in views() {
                self.add_topic(example, set, name, topic_label(half, &topic.term), 0.6 * TOPIC_WEIGHT, Some(view));
            }
        }
    }

    /// Asks about a name, unless the model lacks the label.
    pub(super) fn add_topic(
        &self,
        example: &mut Example,
        set: &Set,
        name: &str,
        label: Option<&str>,
        weight: f32,
        view: Option<Range<usize>>,
    ) {
        if let Some(answer) = self.answer(set, Task::Topic, label) {
            let question =
                self.prompter.question(&example.passage, Task::Topic, Some(&self.prompter.tokenizer().encode(name)));
            example.ask(Prompt { view, ..question }, Answer { weight: answer.weight * weight, ..answer });
        }
    }
}
