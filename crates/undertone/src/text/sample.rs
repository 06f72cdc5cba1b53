//! What the language detector sees of a text: its main script, and hashes of that script's words and their parts.

use std::collections::BTreeMap;

use super::normalize::{Char, normalize};
use super::{Script, is_han};

/// Of a longer text, this many words are taken at even steps.
const MOST_WORDS: usize = 400;
/// A longer run of letters is cut to this many.
const LONGEST_WORD: usize = 64;

/// A text's evidence for its language.
pub struct Sample {
    /// The script that most of it is written in.
    pub script: Script,
    /// The further scripts, other than Latin, in which it has a word.
    pub guests: Vec<Script>,
    /// How many words it has in its main script.
    pub words: usize,
    /// A hash of each of those, and of each run of a few of their letters.
    pub features: Vec<u32>,
}

/// How much a word says about the script of its text. Names and borrowed words are in Latin letters everywhere, and
/// single letters of any script are eyes and mouths of faces.
fn weight(script: Script, word: &[Char]) -> usize {
    let letter = match script {
        Script::Latin => 10,
        _ if word.len() == 1 && !is_han(word[0].value) => return 1,
        Script::Han | Script::Hangul => 60,
        _ => 20,
    };
    letter * word.len()
}

impl Sample {
    /// `None` for a text without letters. Mentions and addresses do not count, unless there is nothing else.
    pub fn new(text: &str) -> Option<Self> {
        let chars = normalize(text, &BTreeMap::new(), false);
        let parts = || chars.split(|c| c.value == ' ');
        let is_prose = |part: &&[Char]| !part.iter().all(|c| c.value.is_ascii()) || part.iter().all(|c| c.value != '@');
        Self::of_parts(parts().filter(is_prose)).or_else(|| Self::of_parts(parts()))
    }

    fn of_parts<'a>(parts: impl Iterator<Item = &'a [Char]>) -> Option<Self> {
        let runs = parts.flat_map(|part| part.chunk_by(|a, b| Script::of(a.value) == Script::of(b.value)));
        let mut words: Vec<_> = runs.filter_map(|run| Some((Script::of(run[0].value)?, run))).collect();
        let mut weights = BTreeMap::new();
        words.iter().for_each(|&(script, word)| *weights.entry(script).or_insert(0) += weight(script, word));
        let script = *weights.iter().max_by_key(|(_, weight)| **weight)?.0;
        let has_word = |guest: &Script| words.iter().any(|&(own, word)| own == *guest && weight(own, word) > 1);
        let guests = weights.into_keys().filter(|guest| ![script, Script::Latin].contains(guest)).filter(has_word);
        let guests = guests.collect();
        words.retain(|(own, _)| *own == script);
        let mut features = Vec::new();
        for (_, word) in words.iter().step_by(words.len().div_ceil(MOST_WORDS)) {
            add_features(&word[..word.len().min(LONGEST_WORD)], script, &mut features);
        }
        Some(Self { script, guests, words: words.len(), features })
    }
}

/// The word between two spaces, and its runs of up to four characters, by FNV-1a. Single ones tell Chinese from Japanese.
fn add_features(word: &[Char], script: Script, features: &mut Vec<u32>) {
    let step = |hash: u32, c: &char| (hash ^ u32::from(*c)).wrapping_mul(0x0100_0193);
    let (seed, longest) = (0x811c_9dc5, if script == Script::Han { 2 } else { 4 });
    let spaced: Vec<char> = [' '].into_iter().chain(word.iter().map(|c| c.value)).chain([' ']).collect();
    for start in 0..spaced.len() - 1 {
        let hashes = spaced[start..].iter().take(longest).scan(seed, |hash, c| {
            *hash = step(*hash, c);
            Some(*hash)
        });
        // One of the 26 plain letters, or a space, says too little.
        features.extend(hashes.skip(usize::from(spaced[start].is_ascii())));
    }
    if script != Script::Han {
        features.extend([spaced.iter().fold(!seed, step); 2]);
    }
}
