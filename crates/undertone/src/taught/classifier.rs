//! A user's own labels: logistic regression over embeddings, and a test of whether any label fits at all.

use super::linear::{Case, Linear, Prior};
use crate::spec::{argmax, fit_temperature, softmax};
use crate::{add, dot, unit};

/// The label of a text that fits none of those that were taught.
pub const OTHER: &str = "other";

const FOLDS: usize = 5;
/// Further folds are skipped once this many examples have been held out.
const ENOUGH_HELD_OUT: usize = 2000;
/// The variance of a weight, where the embeddings lie at a mean distance of 1 from their centre.
const WEIGHT_VARIANCE: f32 = 10.0;
/// A label's name counts as one more example if it has this cosine with the others. "card arrival" does; "B" does not.
const TELLING_NAME: f32 = 0.3;
/// A text is `other` this many standard deviations below the closeness of held-out examples to their nearest label.
const DEVIATIONS: f32 = 1.9;
/// A few examples say little of that deviation, so it is taken as if ten more had this one.
const USUAL_DEVIATION: f32 = 0.12;
/// Examples that one person wrote are more alike than the texts to come, so the limit is never above this.
const HIGHEST_LIMIT: f32 = 0.48;
/// The fewer the labels, the less near a stranger comes to one by chance. So the limit falls by this much for each factor
/// of e below so many labels.
const FEW_LABELS_LEEWAY: f32 = 0.03;
const MANY_LABELS: f32 = 150.0;
/// The change in closeness that changes the odds of `other` by a factor of e.
const LIMIT_SOFTNESS: f32 = 0.035;

/// An embedding with the index of its label.
#[derive(Clone, Copy)]
pub(super) struct Point<'a> {
    pub embedding: &'a [f32],
    pub class: usize,
}

/// Tells taught labels apart.
#[derive(Clone, Debug, PartialEq)]
pub struct Classifier {
    /// In the order of their first examples.
    pub labels: Vec<String>,
    /// Their calibrated logits, from an embedding.
    pub linear: Linear,
    /// The direction of each one's examples.
    pub(super) centres: Vec<Vec<f32>>,
    /// The cosine with the nearest of those at which a text is as likely `other` as not.
    pub(super) limit: f32,
}

/// What a classifier made of an example that it had not learned from.
#[derive(Clone, Debug)]
pub struct HeldOut {
    /// The index of its label.
    pub class: usize,
    /// Each label's calibrated logit.
    pub logits: Vec<f32>,
    closeness: f32,
}

impl Classifier {
    /// Learns from all points, and calibrates by cross-validation. `names` are the embeddings of the labels themselves.
    pub(super) fn fit(labels: Vec<String>, points: &[Point], names: &[Point]) -> (Self, Vec<HeldOut>) {
        let mut points = points.to_vec();
        // So that each fold takes its share of each label.
        points.sort_by_key(|point| point.class);
        let mut held_out = Vec::new();
        for fold in 0..FOLDS.min(points.len()) {
            let part = |held: bool| points.iter().enumerate().filter(move |(at, _)| (at % FOLDS == fold) == held);
            if held_out.len() < ENOUGH_HELD_OUT {
                let trial = Self::uncalibrated(labels.clone(), part(false).map(|(_, point)| *point).collect(), names);
                held_out.extend(part(true).map(|(_, &Point { embedding, class })| HeldOut {
                    class,
                    logits: trial.linear.logits(embedding),
                    closeness: trial.closeness(embedding),
                }));
            }
        }
        let loss =
            |temperature| held_out.iter().map(|it| -(softmax(&it.logits, temperature)[it.class] + 1e-9).ln()).sum();
        let sharpness = fit_temperature(loss).recip();
        held_out.iter_mut().flat_map(|it| &mut it.logits).for_each(|logit| *logit *= sharpness);
        let (whole, mut linear) = (Self::uncalibrated(labels, points, names), Linear::default());
        linear.add(&whole.linear, sharpness);
        (Self { linear, limit: limit(&held_out, whole.labels.len()), ..whole }, held_out)
    }

    fn uncalibrated<'a>(labels: Vec<String>, mut points: Vec<Point<'a>>, names: &[Point<'a>]) -> Self {
        let centres = centres(&points, labels.len());
        let is_new = |name: &Point| centres[name.class].iter().all(|&value| value == 0.0);
        points.extend(
            names.iter().filter(|name| is_new(name) || dot(name.embedding, &centres[name.class]) >= TELLING_NAME),
        );
        let mut centre = Vec::new();
        points.iter().for_each(|point| add(&mut centre, point.embedding, (points.len() as f32).recip()));
        let spread = (1.0 - dot(&centre, &centre)).max(0.05);
        let case =
            |point: &Point<'a>| Case { features: point.embedding, class: point.class, weight: 1.0, offsets: &[] };
        let prior = Prior { centre: &centre, weights: WEIGHT_VARIANCE / spread, bias: 1.0 };
        let linear = Linear::fit(&points.iter().map(case).collect::<Vec<_>>(), labels.len(), &prior);
        Self { centres: self::centres(&points, labels.len()), labels, linear, limit: 0.0 }
    }

    fn closeness(&self, embedding: &[f32]) -> f32 {
        self.centres.iter().map(|centre| dot(centre, embedding)).fold(-1.0, f32::max)
    }

    /// The labels that it can give: its own, and [`OTHER`] if that is none of them.
    pub fn answers(&self) -> impl Iterator<Item = &str> {
        let taught = self.labels.iter().map(String::as_str);
        taught.clone().chain(taught.clone().all(|label| label != OTHER).then_some(OTHER))
    }

    /// The probability of each of its [answers](Self::answers), for an embedding of length 1.
    pub fn probabilities(&self, embedding: &[f32]) -> Vec<f32> {
        self.share_out(&self.linear.logits(embedding), self.closeness(embedding))
    }

    fn share_out(&self, logits: &[f32], closeness: f32) -> Vec<f32> {
        let fits = (1.0 + ((self.limit - closeness) / LIMIT_SOFTNESS).exp()).recip();
        let mut chances: Vec<_> = softmax(logits, 1.0).into_iter().map(|chance| chance * fits).collect();
        match self.labels.iter().position(|label| label == OTHER) {
            Some(other) => chances[other] += 1.0 - fits,
            None => chances.push(1.0 - fits),
        }
        chances
    }

    /// The share of held-out examples that it gives their own label.
    pub(super) fn accuracy(&self, held_out: &[HeldOut]) -> f32 {
        let right = held_out.iter().filter(|it| argmax(&self.share_out(&it.logits, it.closeness)) == it.class);
        right.count() as f32 / held_out.len() as f32
    }
}

/// Zero for a class without points.
fn centres(points: &[Point], classes: usize) -> Vec<Vec<f32>> {
    let zero = vec![0.0; points[0].embedding.len()];
    let mut sums = vec![zero.clone(); classes];
    points.iter().for_each(|point| add(&mut sums[point.class], point.embedding, 1.0));
    sums.into_iter().map(|sum| unit(sum).unwrap_or_else(|| zero.clone())).collect()
}

fn limit(held_out: &[HeldOut], labels: usize) -> f32 {
    const IMAGINED: f32 = 10.0;
    let count = held_out.len() as f32;
    let mean = held_out.iter().map(|it| it.closeness).sum::<f32>() / count;
    let squares = held_out.iter().map(|it| (it.closeness - mean).powi(2)).sum::<f32>();
    let deviation = ((squares + IMAGINED * USUAL_DEVIATION.powi(2)) / (count - 1.0 + IMAGINED)).sqrt();
    (mean - DEVIATIONS * deviation).min(HIGHEST_LIMIT) - FEW_LABELS_LEEWAY * (MANY_LABELS / labels as f32).ln().max(0.0)
}
