//! Scores and calibrates a model on its dev rows.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use undertone::Model;
use undertone::spec::{Spec, Task, fit_temperature, softmax};
use undertone_nets::Backend;

use crate::examples::loss::loss_at;
use crate::examples::{Answer, Example};
use crate::scoring::metrics::{Judgement, Scores};

/// One set's dev examples.
#[derive(Clone, Serialize, Deserialize)]
pub struct DevSet {
    /// The set's name.
    pub name: String,
    /// Its examples.
    pub examples: Vec<Example>,
}

/// The likeliest label, leaving out a class that the answer's set never uses.
pub(crate) fn judge(labels: Vec<String>, answer: &Answer, logits: &[f32], temperature: f32) -> Judgement {
    let mut probabilities = softmax(logits, temperature);
    answer.unused.into_iter().for_each(|unused| probabilities[unused] = 0.0);
    Judgement::new(&labels[answer.class].clone(), labels.into_iter().zip(probabilities))
}

/// A prompt's answer and its uncalibrated class logits.
type Prompted<'a> = (&'a Answer, Vec<f32>);

/// Each dev prompt, by task and set.
pub(crate) struct DevLogits<'a>(BTreeMap<(Task, &'a str), Vec<Prompted<'a>>>);

impl<'a> DevLogits<'a> {
    pub fn new<B: Backend>(model: &Model<B>, sets: &'a [DevSet]) -> Result<Self> {
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for set in sets {
            let passages: Vec<_> = set.examples.iter().map(|example| example.passage.clone()).collect();
            for (example, logits) in set.examples.iter().zip(pollster::block_on(model.run(&passages))?) {
                for (answer, words) in example.answers.iter().zip(&logits.words) {
                    groups
                        .entry((answer.task, set.name.as_str()))
                        .or_default()
                        .push((answer, model.spec().class_logits(answer.task, words)));
                }
            }
        }
        Ok(Self(groups))
    }

    /// The loss of each prompt of a task at a temperature, with its answer.
    fn losses(&self, task: Task, temperature: f32) -> impl Iterator<Item = (&Answer, f32)> {
        self.0
            .iter()
            .filter(move |(key, _)| key.0 == task)
            .flat_map(|(_, prompts)| prompts)
            .map(move |(answer, logits)| (*answer, loss_at(temperature, logits, answer)))
    }

    /// Fits the temperature of each question that has dev rows, and returns the mean weighted loss at those.
    pub fn calibrate(&self, spec: &mut Spec) -> f32 {
        let (mut total, mut count) = (0.0, 0.0);
        for (&task, question) in spec.questions.iter_mut().filter(|(task, _)| self.0.keys().any(|key| key.0 == **task))
        {
            question.temperature =
                fit_temperature(|temperature| self.losses(task, temperature).map(|(_, loss)| loss).sum());
            for (answer, loss) in self.losses(task, question.temperature) {
                (total, count) = (total + answer.weight * loss, count + answer.weight);
            }
        }
        total / f32::max(count, f32::MIN_POSITIVE)
    }

    /// The scores of each task on each set, and on all its sets together where there are several.
    pub fn scores(&self, spec: &Spec) -> Vec<(String, Scores)> {
        let mut scores = Vec::new();
        for (&task, question) in &spec.questions {
            let judge = |(answer, logits): &Prompted| judge(question.labels(), answer, logits, question.temperature);
            let mut sets: Vec<(&str, Vec<_>)> = self
                .0
                .iter()
                .filter(|(key, _)| key.0 == task)
                .map(|(key, prompts)| (key.1, prompts.iter().map(judge).collect()))
                .collect();
            if sets.len() > 1 {
                sets.push(("all sets", sets.iter().flat_map(|(_, judgements)| judgements.clone()).collect()));
            }
            scores.extend(
                sets.iter().map(|(set, judgements)| (format!("{}, {set}", task.name()), Scores::new(judgements))),
            );
        }
        scores
    }
}
