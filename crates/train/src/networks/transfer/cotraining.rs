//! Labels for unlabelled texts, from two views of them (Blum and Mitchell 1998).
//!
//! The network sees what the languages share. Naive Bayes over the texts' own words, fitted to the network's guesses,
//! sees what is particular to their language, such as slang, and so errs elsewhere.

use std::collections::HashMap;

use undertone_nets::softmax;

/// How often naive Bayes is fitted, each time to the joint guesses of the round before.
const ROUNDS: usize = 3;
/// How much it counts in those, against the network's 1.
const VOTE: f32 = 2.0;
/// Added to each count.
const SMOOTHING: f32 = 0.5;

/// A piece, or two in a row.
type Feature = [u32; 2];

fn features(pieces: &[u32]) -> Vec<Feature> {
    let pairs = pieces.windows(2).map(|pair| [pair[0], pair[1]]);
    let mut features: Vec<_> = pieces.iter().map(|&piece| [piece, u32::MAX]).chain(pairs).collect();
    features.sort_unstable();
    features.dedup();
    features
}

/// Each text's logits by naive Bayes, fitted to the class probabilities of all other texts.
fn naive_bayes(texts: &[Vec<Feature>], guesses: &[Vec<f32>]) -> Vec<Vec<f32>> {
    let classes = guesses[0].len();
    // For each feature: how many texts have it, and how much of each class.
    let (mut counts, mut totals) = (HashMap::new(), vec![0.0; classes]);
    for (text, guess) in texts.iter().zip(guesses) {
        for feature in text {
            let (texts, shares) = counts.entry(feature).or_insert_with(|| (0, vec![0.0; classes]));
            *texts += 1;
            (0..classes).for_each(|class| {
                (shares[class], totals[class]) = (shares[class] + guess[class], totals[class] + guess[class])
            });
        }
    }
    let mean = totals.iter().sum::<f32>() / classes as f32;
    let logits = |(text, own): (&Vec<Feature>, &Vec<f32>)| {
        let shared: Vec<_> = text.iter().map(|feature| &counts[feature]).filter(|(texts, _)| *texts > 1).collect();
        let logit = |class: usize| {
            let chance =
                |shares: &[f32]| (shares[class] - own[class]).max(0.0) * mean / totals[class].max(1e-3) + SMOOTHING;
            // Words are far from independent, so a long text's evidence is damped.
            shared.iter().map(|(_, shares)| chance(shares).ln()).sum::<f32>() / (shared.len().max(1) as f32).sqrt()
        };
        (0..classes).map(logit).collect()
    };
    texts.iter().zip(guesses).map(logits).collect()
}

/// How far logits typically lie from their row's mean.
fn spread(rows: &[Vec<f32>]) -> f32 {
    let squares = |row: &Vec<f32>| {
        let mean = row.iter().sum::<f32>() / row.len() as f32;
        row.iter().map(|logit| (logit - mean).powi(2)).sum::<f32>()
    };
    (rows.iter().map(squares).sum::<f32>() / rows.len() as f32).sqrt()
}

/// Class probabilities for texts of which the network has given these logits.
pub(super) fn labels(texts: &[Vec<u32>], logits: &[Vec<f32>]) -> Vec<Vec<f32>> {
    let texts: Vec<_> = texts.iter().map(|pieces| features(pieces)).collect();
    let round = |guesses: Vec<Vec<f32>>, _| {
        let lexical = naive_bayes(&texts, &guesses);
        let factor = VOTE * spread(logits) / spread(&lexical).max(1e-6);
        let both = |(ours, theirs): (&Vec<f32>, Vec<f32>)| {
            softmax(&ours.iter().zip(theirs).map(|(ours, theirs)| ours + factor * theirs).collect::<Vec<_>>(), 1.0)
        };
        logits.iter().zip(lexical).map(both).collect()
    };
    (0..ROUNDS).fold(logits.iter().map(|row| softmax(row, 1.0)).collect(), round)
}

#[cfg(test)]
mod tests {
    use undertone::spec::argmax;

    use super::*;

    #[test]
    fn the_words_mend_scattered_mistakes() {
        let mut rng = fastrand::Rng::with_seed(1);
        // A text's class is its index's parity, and so is that of its words. A fifth of the guesses are wrong.
        let texts: Vec<Vec<u32>> =
            (0..400).map(|index| (0..6).map(|_| 2 * rng.u32(..30) + index % 2).collect()).collect();
        let guess = |index: usize| {
            let margin = if index.is_multiple_of(5) { -0.5 } else { 2.0 };
            if index.is_multiple_of(2) { vec![margin, 0.0] } else { vec![0.0, margin] }
        };
        let labels = labels(&texts, &(0..400).map(guess).collect::<Vec<_>>());
        assert!(labels.iter().enumerate().all(|(index, label)| argmax(label) == index % 2));
    }
}
