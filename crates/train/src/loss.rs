//! The loss and its gradient with respect to the heads' logits. They are few, so this runs on the host.

use undertone::spec::{Spec, softmax};
use undertone_nets::PassageLogits;

use crate::examples::{Answer, Example};

/// The weight of one token's tag, and of one token's opinion score, against one prompt.
const TAG_WEIGHT: f32 = 0.25;
const OPINION_WEIGHT: f32 = 0.15;
/// How much of the usual loss a class takes that its set never uses. At 1, sets of two polarities would teach that
/// nothing is neutral; at 0, nothing would keep neutral below the others on their texts.
const UNUSED_WEIGHT: f32 = 0.2;
/// The temperature at which a teacher's probabilities are matched.
const SOFTNESS: f32 = 2.0;

/// Cross-entropy and its gradient.
pub(crate) fn cross_entropy(logits: &[f32], class: usize) -> (f32, Vec<f32>) {
    let mut gradient = softmax(logits, 1.0);
    let loss = -(gradient[class] + 1e-30).ln();
    gradient[class] -= 1.0;
    (loss, gradient)
}

/// The loss of one prompt's class logits, before its weight.
pub(crate) fn class_loss(logits: &[f32], answer: &Answer) -> (f32, Vec<f32>) {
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

/// Mixes a loss and its gradient with the divergence from a teacher's logits, where there are any.
fn with_teacher(own: (f32, Vec<f32>), logits: &[f32], taught: Option<&[f32]>, share: f32) -> (f32, Vec<f32>) {
    let Some(taught) = taught else { return own };
    let ((mut loss, mut gradient), keep) = (own, 1.0 - share);
    loss *= keep;
    for ((slope, p), wanted) in gradient.iter_mut().zip(softmax(logits, SOFTNESS)).zip(softmax(taught, SOFTNESS)) {
        loss += share * SOFTNESS * SOFTNESS * wanted * ((wanted + 1e-30) / (p + 1e-30)).ln();
        *slope = keep * *slope + share * SOFTNESS * (p - wanted);
    }
    (loss, gradient)
}

/// An example's loss. Its gradients are appended to `gradients`, head by head, in the order of the network's outputs.
pub fn example_loss(spec: &Spec, example: &Example, logits: &PassageLogits, gradients: &mut [Vec<f32>; 3]) -> f32 {
    let [d_words, d_tags, d_opinions] = gradients;
    let (mut total, taught, share) = (0.0, example.taught.as_ref(), example.teacher_share);
    for (prompt, (answer, words)) in example.answers.iter().zip(&logits.words).enumerate() {
        let (classes, theirs) = (spec.class_logits(answer.task, words), taught.map(|it| &it.words[prompt][..]));
        let (loss, gradient) = with_teacher(class_loss(&classes, answer), &classes, theirs, share);
        total += answer.weight * loss;
        let mut row = vec![0.0; words.len()];
        for (rows, gradient) in spec.word_rows(answer.task).zip(gradient) {
            row[rows.clone()].fill(answer.weight * gradient / rows.len() as f32);
        }
        d_words.extend(row);
        for (token, (&score, &is_opinion)) in logits.opinions[prompt].iter().zip(&answer.opinions).enumerate() {
            let (ours, theirs) = ([0.0, score], taught.map(|it| [0.0, it.opinions[prompt][token]]));
            let own = cross_entropy(&ours, is_opinion.into());
            let (loss, gradient) = with_teacher(own, &ours, theirs.as_ref().map(|it| &it[..]), share);
            total += OPINION_WEIGHT * loss;
            d_opinions.push(OPINION_WEIGHT * gradient[1]);
        }
    }
    for (token, (logits, &tag)) in logits.tags.chunks(PassageLogits::TAGS).zip(&example.tags).enumerate() {
        let (loss, gradient) = cross_entropy(logits, tag.into());
        let weight = if tag == 0 { example.unmarked } else { 1.0 };
        let own = (weight * loss, gradient.into_iter().map(|slope| weight * slope).collect());
        let theirs = taught.map(|it| &it.tags[token * logits.len()..][..logits.len()]);
        let (loss, gradient) = with_teacher(own, logits, theirs, share);
        total += TAG_WEIGHT * loss;
        d_tags.extend(gradient.iter().map(|gradient| TAG_WEIGHT * gradient));
    }
    total
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_taught_gradient_is_the_slope_of_the_taught_loss() {
        let loss = |first: f32, share| {
            let logits = [first, -1.0, 0.5];
            with_teacher(cross_entropy(&logits, 1), &logits, Some(&[2.0, 0.0, -3.0]), share)
        };
        for share in [0.0, 0.6, 1.0] {
            let measured = (loss(0.31, share).0 - loss(0.29, share).0) / 0.02;
            assert!((measured - loss(0.3, share).1[0]).abs() < 1e-3, "{share}");
        }
    }
}
