//! From label words' logits to calibrated probabilities and verdicts.

use crate::spec::{Spec, Task, softmax};
use crate::{ABSENT, Verdict};

impl Spec {
    /// Calibrated class probabilities from one prompt's label-word logits.
    pub fn probabilities(&self, task: Task, words: &[f32]) -> Vec<f32> {
        softmax(&self.class_logits(task, words), self.questions[&task].temperature)
    }

    /// The probability of one label, or zero if the task lacks it.
    pub(crate) fn probability(&self, task: Task, words: &[f32], label: &str) -> f32 {
        self.questions[&task].class(label).map_or(0.0, |class| self.probabilities(task, words)[class])
    }

    /// The probabilities of a task's negative, neutral and positive classes, each summed.
    pub(crate) fn by_polarity(&self, task: Task, probabilities: &[f32]) -> [f32; 3] {
        let classes = || self.questions[&task].classes.iter().zip(probabilities);
        [-1, 0, 1].map(|polarity| classes().filter(|(it, _)| it.polarity == Some(polarity)).map(|(_, p)| p).sum())
    }

    /// One verdict from several readings (windows of a text, or mentions of a term), each with its length. They count by
    /// how opinionated they are, so that pages of plain fact do not drown one complaint.
    pub(crate) fn verdict<'a>(&self, task: Task, readings: impl Iterator<Item = (&'a [f32], usize)>) -> Verdict {
        let classes = &self.questions[&task].classes;
        let mut sums = vec![0.0; classes.len()];
        for (words, length) in readings {
            let probabilities = self.probabilities(task, words);
            let quiet = classes
                .iter()
                .zip(&probabilities)
                .filter(|(class, _)| class.polarity == Some(0) || class.label == ABSENT);
            let weight = length as f32 * ((1.0 - quiet.map(|(_, p)| p).sum::<f32>()).powi(3) + 1e-4);
            sums.iter_mut().zip(&probabilities).for_each(|(sum, probability)| *sum += weight * probability);
        }
        Verdict::new(classes, &sums)
    }

    /// The verdict with each label's probability changed, and all scaled to add up to 1 again.
    pub(crate) fn revise(&self, task: Task, verdict: &Verdict, change: impl Fn(&str, f32) -> f32) -> Verdict {
        let classes = &self.questions[&task].classes;
        let weights = classes.iter().map(|class| {
            let known = verdict.probabilities.iter().flatten().find(|(label, _)| *label == class.label);
            known.map_or(0.0, |(label, probability)| change(label, *probability))
        });
        Verdict::new(classes, &weights.collect::<Vec<_>>())
    }
}
