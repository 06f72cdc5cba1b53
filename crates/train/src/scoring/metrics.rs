//! Classification metrics.

use std::collections::BTreeSet;

use serde::Serialize;

/// The 97.5th percentile of the normal distribution, for 95% intervals.
const Z: f64 = 1.96;

/// One answer beside the right one.
#[derive(Clone, Debug)]
pub struct Judgement {
    /// The right label.
    pub gold: String,
    /// The model's label.
    pub predicted: String,
    /// The probability that the model gave its label, if it gave one.
    pub confidence: Option<f32>,
}

impl Judgement {
    /// Takes the likeliest of some labels, whose probabilities need not add up to 1.
    pub fn new(gold: &str, probabilities: impl Iterator<Item = (String, f32)>) -> Self {
        let (mut labels, probabilities): (Vec<_>, Vec<_>) = probabilities.unzip();
        let best = undertone::spec::argmax(&probabilities);
        let confidence =
            Some(probabilities[best] / probabilities.iter().sum::<f32>()).filter(|share| share.is_finite());
        Self { gold: gold.into(), predicted: labels.swap_remove(best), confidence }
    }

    fn is_right(&self) -> bool {
        self.gold == self.predicted
    }
}

/// Precision, recall and their harmonic mean.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct F1 {
    /// The share of the model's finds that are right.
    pub precision: f64,
    /// The share of the right ones that it found.
    pub recall: f64,
    /// Their harmonic mean.
    pub f1: f64,
    /// How many there were to find.
    pub support: usize,
}

fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}

impl F1 {
    /// From the counts of right finds, all finds, and things to find.
    pub fn new(hits: usize, found: usize, support: usize) -> Self {
        Self {
            precision: share(hits, found),
            recall: share(hits, support),
            f1: share(2 * hits, found + support),
            support,
        }
    }
}

/// How well a model did on some rows.
#[derive(Clone, Debug, Serialize)]
pub struct Scores {
    /// Answers scored.
    pub count: usize,
    /// The share that are right.
    pub accuracy: f64,
    /// Wilson's 95% interval for the accuracy.
    pub interval: [f64; 2],
    /// The accuracy of always giving the commonest label.
    pub majority: f64,
    /// The mean F1 of the labels that the rows have.
    pub macro_f1: f64,
    /// Expected calibration error, over 10 bins of confidence.
    pub calibration_error: f64,
    /// Every label that is right or was given somewhere.
    pub labels: Vec<String>,
    /// Each label's F1.
    pub classes: Vec<F1>,
    /// Counts by right label, then by given label.
    pub confusion: Vec<Vec<usize>>,
}

impl Scores {
    /// Scores the answers.
    pub fn new(judgements: &[Judgement]) -> Self {
        let labels: Vec<String> = judgements
            .iter()
            .flat_map(|j| [&j.gold, &j.predicted])
            .collect::<BTreeSet<_>>()
            .into_iter()
            .cloned()
            .collect();
        let index = |label: &String| labels.partition_point(|other| other < label);
        let mut confusion = vec![vec![0; labels.len()]; labels.len()];
        let (mut gaps, mut confident) = ([0.0; 10], 0);
        for judgement in judgements {
            confusion[index(&judgement.gold)][index(&judgement.predicted)] += 1;
            if let Some(confidence) = judgement.confidence.map(f64::from) {
                gaps[((confidence * 10.0) as usize).min(9)] += confidence - f64::from(u8::from(judgement.is_right()));
                confident += 1;
            }
        }
        let class =
            |i: usize| F1::new(confusion[i][i], confusion.iter().map(|row| row[i]).sum(), confusion[i].iter().sum());
        let classes: Vec<F1> = (0..labels.len()).map(class).collect();
        let present = || classes.iter().filter(|class| class.support > 0);
        let count = judgements.len();
        let (accuracy, n) = (share(judgements.iter().filter(|j| j.is_right()).count(), count), count.max(1) as f64);
        let spread = Z * (accuracy * (1.0 - accuracy) / n + Z * Z / (4.0 * n * n)).sqrt();
        Self {
            count,
            accuracy,
            interval: [-spread, spread].map(|spread| (accuracy + Z * Z / (2.0 * n) + spread) / (1.0 + Z * Z / n)),
            majority: share(present().map(|class| class.support).max().unwrap_or(0), count),
            macro_f1: present().map(|class| class.f1).sum::<f64>() / present().count().max(1) as f64,
            calibration_error: gaps.iter().map(|gap| gap.abs()).sum::<f64>() / f64::from(confident.max(1)),
            labels,
            classes,
            confusion,
        }
    }
}

impl Scores {
    /// Whether it is more than always giving the commonest label: in accuracy, or else in finding the rare labels. Among
    /// 30 answers or more, the lead must be a standard error.
    pub fn beats_majority(&self) -> bool {
        let error = |share: f64, count: usize| (share * (1.0 - share) / count.max(1) as f64).sqrt();
        let lead = if self.count < 30 { 0.0 } else { error(self.majority, self.count) };
        let present: Vec<_> = self.classes.iter().filter(|class| class.support > 0).collect();
        let chance = 1.0 / present.len() as f64;
        let recall = chance * present.iter().map(|class| class.recall).sum::<f64>();
        let recall_error = chance * present.iter().map(|it| error(chance, it.support).powi(2)).sum::<f64>().sqrt();
        self.accuracy > self.majority + lead || recall > chance + 2.0 * recall_error || self.accuracy == 1.0
    }
}

/// Two models on the same rows.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// The baseline's accuracy.
    pub accuracy: f64,
    /// The model's accuracy minus the baseline's.
    pub difference: f64,
    /// The paired 95% interval for the difference.
    pub interval: [f64; 2],
    /// Rows that only the model got right.
    pub wins: usize,
    /// Rows that only the baseline got right.
    pub losses: usize,
    /// McNemar's exact two-sided p-value.
    pub p_value: f64,
}

impl Comparison {
    /// Compares answers to the same rows, in the same order.
    pub fn new(model: &[Judgement], baseline: &[Judgement]) -> Self {
        let only =
            |a: &[Judgement], b: &[Judgement]| a.iter().zip(b).filter(|(a, b)| a.is_right() && !b.is_right()).count();
        let (wins, losses, n) = (only(model, baseline), only(baseline, model), model.len().max(1) as f64);
        let (difference, differing) = ((wins as f64 - losses as f64) / n, (wins + losses) as f64);
        let spread = Z * ((differing / n - difference * difference) / n).sqrt();
        // The binomial tail, term by term in logarithms.
        let terms = (0..=wins.min(losses)).scan(-differing * std::f64::consts::LN_2, |log, k| {
            Some(std::mem::replace(log, *log + ((differing - k as f64) / (k + 1) as f64).ln()).exp())
        });
        let (accuracy, p_value) = (Scores::new(baseline).accuracy, (2.0 * terms.sum::<f64>()).min(1.0));
        Self { accuracy, difference, interval: [difference - spread, difference + spread], wins, losses, p_value }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judgements(cases: &[(&str, &str, usize)]) -> Vec<Judgement> {
        let one = |gold: &str, predicted: &str| Judgement {
            gold: gold.into(),
            predicted: predicted.into(),
            confidence: Some(0.9),
        };
        cases.iter().flat_map(|&(gold, predicted, count)| vec![one(gold, predicted); count]).collect()
    }

    #[test]
    fn scores_match_a_worked_example() {
        let scores = Scores::new(&judgements(&[("a", "a", 6), ("a", "b", 1), ("b", "b", 2), ("b", "unknown", 1)]));
        assert_eq!(scores.confusion, [[6, 1, 0], [0, 2, 1], [0, 0, 0]]);
        let got = [
            scores.accuracy,
            scores.majority,
            scores.macro_f1,
            scores.calibration_error,
            scores.interval[0],
            scores.interval[1],
        ];
        for (got, want) in got.into_iter().zip([0.8, 0.7, (12.0 / 13.0 + 2.0 / 3.0) / 2.0, 0.1, 0.4902, 0.9433]) {
            assert!((got - want).abs() < 1e-4, "{got} is not {want}");
        }
    }

    #[test]
    fn the_paired_test_is_the_binomial_tail() {
        let model = judgements(&[("a", "a", 8), ("a", "b", 2), ("a", "a", 10)]);
        let comparison = Comparison::new(&model, &judgements(&[("a", "b", 8), ("a", "a", 12)]));
        assert_eq!((comparison.wins, comparison.losses), (8, 2));
        assert!((comparison.p_value - 112.0 / 1024.0).abs() < 1e-9 && (comparison.difference - 0.3).abs() < 1e-9);
        assert_eq!(Comparison::new(&model, &model).p_value, 1.0);
    }
}
