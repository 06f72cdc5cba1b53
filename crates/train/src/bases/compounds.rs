//! Finds the words that the tokenizer cuts apart, by how much more often their parts meet than chance has it.

use std::collections::HashMap;

use anyhow::Result;
use undertone::text::{Tokenizer, Vocabulary, is_han, is_thai, is_unspaced};

/// The least normalised pointwise mutual information (Bouma 2009) of two parts, and the fewest times that they meet.
const LEAST_ASSOCIATION: f64 = 0.5;
const LEAST_COUNT: usize = 12;
const LONGEST_CHINESE: usize = 4;
const LONGEST_THAI: usize = 10;

/// The compounds of the texts, sorted. A second round joins Chinese ones with a further part.
pub(crate) fn find(vocabulary: &Vocabulary, texts: &[&str]) -> Result<Vec<Box<str>>> {
    let mut compounds = Vec::new();
    for _ in 0..2 {
        let tokenizer = Tokenizer::new(Vocabulary { compounds: compounds.clone(), ..vocabulary.clone() })?;
        compounds.extend(associated_pairs(&tokenizer, texts));
        compounds.sort();
        compounds.dedup();
    }
    Ok(compounds)
}

fn associated_pairs(tokenizer: &Tokenizer, texts: &[&str]) -> Vec<Box<str>> {
    let (mut singles, mut pairs) = (HashMap::<String, usize>::new(), HashMap::<(String, String), usize>::new());
    for text in texts.iter().map(|text| tokenizer.encode(text)) {
        let words = tokenizer.whole_words(&text);
        let spellings: Vec<_> = words.iter().map(|word| text.text_of(word).trim_start().to_owned()).collect();
        for (pair, parts) in words.windows(2).zip(spellings.windows(2)) {
            let whole = text.text_of(&(pair[0].start..pair[1].end));
            if pair.iter().all(|word| text.is_spelled(word))
                && joined(&parts[0], &parts[1]).as_deref() == Some(whole.trim_start())
            {
                *pairs.entry((parts[0].clone(), parts[1].clone())).or_default() += 1;
            }
        }
        spellings.into_iter().for_each(|word| *singles.entry(word).or_default() += 1);
    }
    let total = singles.values().sum::<usize>() as f64;
    let log_share = |count: usize| (count as f64 / total).ln();
    let frequent = pairs.iter().filter(|(_, count)| **count >= LEAST_COUNT);
    let associated = frequent.filter(|((first, second), count)| {
        (log_share(singles[first]) + log_share(singles[second])) / log_share(**count) - 1.0 >= LEAST_ASSOCIATION
    });
    associated.filter_map(|((first, second), _)| Some(joined(first, second)?.into())).collect()
}

/// The word that two parts could be: a few Chinese or Thai characters, or two syllables with a diacritic between them.
fn joined(first: &str, second: &str) -> Option<String> {
    let letters = || first.chars().chain(second.chars());
    if letters().any(is_unspaced) {
        let is = |script: fn(char) -> bool, longest| letters().all(script) && letters().count() <= longest;
        return (is(is_han, LONGEST_CHINESE) || is(is_thai, LONGEST_THAI)).then(|| format!("{first}{second}"));
    }
    let syllables = letters().all(char::is_alphabetic) && letters().any(|c| !c.is_ascii());
    syllables.then(|| format!("{first} {second}"))
}
