//! Latent Dirichlet allocation (Blei et al. 2003), by collapsed Gibbs sampling (Griffiths and Steyvers 2004).

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use undertone::transfer::{LDA_PRIORS, Topics};

const SWEEPS: usize = 150;
/// A word in more than this share of the texts is a stop word, in any language.
const STOP_SHARE: f32 = 0.08;
/// A word in fewer texts than this tells nothing about topics.
const RARE: usize = 3;

/// Learns `count` topics from texts of words.
pub(super) fn train(texts: &[Vec<u32>], count: usize, rng: &mut Rng) -> Topics {
    let mut spread: BTreeMap<u32, usize> = BTreeMap::new();
    texts.iter().flat_map(BTreeSet::from_iter).for_each(|&word| *spread.entry(word).or_default() += 1);
    spread.retain(|_, texts_with| *texts_with >= RARE && *texts_with as f32 <= STOP_SHARE * texts.len() as f32);
    let words: Vec<u32> = spread.into_keys().collect();

    let (mut by_word, mut totals) = (vec![vec![0u32; count]; words.len()], vec![0u32; count]);
    let start = |text: &Vec<u32>| {
        let known = text.iter().filter_map(|word| words.binary_search(word).ok());
        let (tokens, mut by_text): (Vec<_>, _) =
            (known.map(|word| (word, rng.usize(..count))).collect(), vec![0u32; count]);
        for &(word, topic) in &tokens {
            [&mut by_word[word], &mut by_text, &mut totals].into_iter().for_each(|counts| counts[topic] += 1);
        }
        (tokens, by_text)
    };
    let mut texts: Vec<_> = texts.iter().map(start).collect();
    let ([alpha, beta], mut bounds) = (LDA_PRIORS, vec![0.0; count]);
    for _ in 0..SWEEPS {
        for (tokens, by_text) in &mut texts {
            for (word, topic) in tokens {
                let by_word = &mut by_word[*word];
                [&mut *by_word, by_text, &mut totals].into_iter().for_each(|counts| counts[*topic] -= 1);
                let mut sum = 0.0;
                for (topic, bound) in bounds.iter_mut().enumerate() {
                    let in_topic = (by_word[topic] as f32 + beta) / (totals[topic] as f32 + beta * words.len() as f32);
                    sum += in_topic * (by_text[topic] as f32 + alpha);
                    *bound = sum;
                }
                let drawn = rng.f32() * sum;
                *topic = bounds.partition_point(|&bound| bound < drawn).min(count - 1);
                [by_word, by_text, &mut totals].into_iter().for_each(|counts| counts[*topic] += 1);
            }
        }
    }
    Topics { counts: words.into_iter().zip(by_word).collect(), totals, vectors: Vec::new() }
}

/// A topic's `count` commonest words.
pub(super) fn top_words(topics: &Topics, topic: usize, count: usize) -> Vec<u32> {
    let mut words: Vec<_> = topics.counts.iter().filter(|(_, counts)| counts[topic] > 0).collect();
    words.sort_by_key(|(_, counts)| std::cmp::Reverse(counts[topic]));
    words.into_iter().take(count).map(|(&word, _)| word).collect()
}

#[cfg(test)]
mod tests {
    use undertone::spec::argmax;

    use super::*;

    #[test]
    fn planted_topics_are_recovered_and_stop_words_left_out() {
        let (rng, stop_word) = (&mut Rng::with_seed(1), 999);
        // Topic t has the words from 100·t to 100·t + 59; one word in ten is of any topic.
        let mut text = |topic: u32| -> Vec<u32> {
            let word = |_| 100 * if rng.u8(..10) == 0 { rng.u32(..5) } else { topic } + rng.u32(..60);
            (0..12).map(word).chain([stop_word]).collect()
        };
        let texts: Vec<_> = (0..600).map(|index| text(index % 5)).collect();
        let fresh: Vec<_> = (0..5).map(text).collect();
        let topics = train(&texts, 5, rng);
        assert!(!topics.counts.contains_key(&stop_word));
        for (planted, text) in (0..).zip(fresh) {
            let found = top_words(&topics, argmax(&topics.distribution(&text)), 10);
            assert!(found.iter().all(|word| word / 100 == planted), "topic {planted}: {found:?}");
        }
    }
}
