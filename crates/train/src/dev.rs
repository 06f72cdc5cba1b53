//! Scores and calibrates a model on its dev rows.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use undertone::Model;
use undertone::spec::{Spec, Task, softmax};
use undertone_nets::Backend;

use crate::examples::{Answer, Example};
use crate::loss::class_loss;
use crate::metrics::{Judgement, Scores};

/// One set's dev examples.
#[derive(Clone, Serialize, Deserialize)]
pub struct DevSet {
    /// The set's name.
    pub name: String,
    /// Its examples.
    pub examples: Vec<Example>,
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
        self.0.iter().filter(move |(key, _)| key.0 == task).flat_map(|(_, prompts)| prompts).map(
            move |(answer, logits)| {
                (*answer, class_loss(&logits.iter().map(|logit| logit / temperature).collect::<Vec<_>>(), answer).0)
            },
        )
    }

    /// Sets each question's temperature to the one with the least dev loss (Guo et al. 2017), and returns the mean
    /// weighted loss at those. A weak pull towards 1 keeps a few dev rows without a mistake from claiming certainty.
    pub fn calibrate(&self, spec: &mut Spec) -> f32 {
        let (mut total, mut count) = (0.0, 0.0);
        for (&task, question) in &mut spec.questions {
            let cost = |log: f32| self.losses(task, log.exp()).map(|(_, loss)| loss).sum::<f32>() + 2.0 * log * log;
            let candidates = (-60..=100).map(|step| step as f32 * 0.02).map(|log| (cost(log), log));
            question.temperature = candidates.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(1.0, |(_, log)| log.exp());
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
            let judge = |(answer, logits): &Prompted| {
                let mut probabilities = softmax(logits, question.temperature);
                answer.unused.into_iter().for_each(|unused| probabilities[unused] = 0.0);
                Judgement::new(&question.classes[answer.class].label, question.labels().into_iter().zip(probabilities))
            };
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
