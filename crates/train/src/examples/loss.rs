//! The loss and its gradient with respect to the heads' logits. They are few, so this runs on the host.

use undertone::spec::{Spec, softmax};
use undertone_nets::{Heads, PassageLogits};

use crate::examples::{Answer, EmbeddingTarget, Example};

/// The weight of one token's tag, and of one token's opinion score, against one prompt.
const TAG_WEIGHT: f32 = 0.25;
const OPINION_WEIGHT: f32 = 0.15;
/// How much of the usual loss a class takes that its set never uses. At 1, sets of two polarities would teach that
/// nothing is neutral; at 0, nothing would keep neutral below the others on their texts.
const UNUSED_WEIGHT: f32 = 0.2;

/// Cross-entropy and its gradient.
pub(crate) fn cross_entropy(logits: &[f32], class: usize) -> (f32, Vec<f32>) {
    let mut gradient = softmax(logits, 1.0);
    let loss = -(gradient[class] + 1e-30).ln();
    gradient[class] -= 1.0;
    (loss, gradient)
}

/// The loss of one prompt's class logits, before its weight.
pub(crate) fn class_loss(logits: &[f32], answer: &Answer) -> (f32, Vec<f32>) {
    if !answer.soft.is_empty() {
        let probabilities = softmax(logits, 1.0);
        let pairs = || probabilities.iter().zip(&answer.soft);
        return (
            pairs().map(|(p, target)| -target * (p + 1e-30).ln()).sum(),
            pairs().map(|(p, target)| p - target).collect(),
        );
    }
    let full = cross_entropy(logits, answer.class);
    let Some(unused) = answer.unused else { return full };
    let mut without = logits.to_vec();
    without[unused] = f32::NEG_INFINITY;
    let rest = cross_entropy(&without, answer.class);
    let mix = |full: f32, rest: f32| UNUSED_WEIGHT * full + (1.0 - UNUSED_WEIGHT) * rest;
    (mix(full.0, rest.0), full.1.into_iter().zip(rest.1).map(|(full, rest)| mix(full, rest)).collect())
}

/// The same loss after calibration.
pub(crate) fn loss_at(temperature: f32, logits: &[f32], answer: &Answer) -> f32 {
    class_loss(&logits.iter().map(|logit| logit / temperature).collect::<Vec<_>>(), answer).0
}

/// `weight · (1 − cos)` between an embedding and its target, and its gradient.
fn embedding_loss(embedding: &[f32], EmbeddingTarget { vector, weight, .. }: &EmbeddingTarget) -> (f32, Vec<f32>) {
    let length = embedding.iter().map(|value| value * value).sum::<f32>().sqrt().max(1e-12);
    let cosine = embedding.iter().zip(vector).map(|(value, target)| value * target).sum::<f32>() / length;
    let slopes =
        embedding.iter().zip(vector).map(|(value, target)| weight * (cosine * value / length - target) / length);
    (weight * (1.0 - cosine), slopes.collect())
}

/// An example's loss. Its gradient at each head's outputs is appended to `slopes`.
pub fn example_loss(spec: &Spec, example: &Example, logits: &PassageLogits, slopes: &mut Heads<Vec<f32>>) -> f32 {
    let mut total = 0.0;
    if let Some(target) = &example.embedding {
        let (loss, gradient) = embedding_loss(&logits.embedding, target);
        total += loss;
        slopes.embeddings.extend(gradient);
    }
    for ((answer, words), scores) in example.answers.iter().zip(&logits.words).zip(&logits.opinions) {
        let (loss, gradient) = class_loss(&spec.class_logits(answer.task, words), answer);
        total += answer.weight * loss;
        let mut row = vec![0.0; words.len()];
        for (rows, gradient) in spec.word_rows(answer.task).zip(gradient) {
            row[rows.clone()].fill(answer.weight * gradient / rows.len() as f32);
        }
        slopes.words.extend(row);
        for (&score, &is_opinion) in scores.iter().zip(&answer.opinions) {
            let (loss, gradient) = cross_entropy(&[0.0, score], usize::from(is_opinion));
            total += OPINION_WEIGHT * loss;
            slopes.opinions.push(OPINION_WEIGHT * gradient[1]);
        }
    }
    for (logits, &tag) in logits.tags.chunks(PassageLogits::TAGS).zip(&example.tags) {
        let weight = TAG_WEIGHT * if tag == 0 { example.unmarked } else { 1.0 };
        let (loss, gradient) = cross_entropy(logits, tag.into());
        total += weight * loss;
        slopes.tags.extend(gradient.iter().map(|gradient| weight * gradient));
    }
    total
}
