//! Reads sentiment lexicons: on each line a word, then its polarity as a name or a signed number.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use undertone::text::Tokenizer;

use crate::sets::labels;

/// Each normalised word, and whether it is positive. Neutral words, and those listed under both, are left out.
pub(super) fn read(files: &[PathBuf], tokenizer: &Tokenizer) -> Result<BTreeMap<String, bool>> {
    ensure!(
        !files.is_empty(),
        "sadan needs a --lexicon for each language: on each line a word, a tab and its polarity"
    );
    let mut words: BTreeMap<String, i8> = BTreeMap::new();
    for file in files {
        let text =
            std::fs::read_to_string(file).with_context(|| format!("could not read {} as UTF-8", file.display()))?;
        let (lines, mut entries) = (text.lines().zip(1..).filter(|(line, _)| line.contains(char::is_alphanumeric)), 0);
        for (line, number) in lines {
            match entry(line) {
                Some((word, sign)) => {
                    let word = tokenizer.encode(word).chars.iter().map(|c| c.value).collect();
                    words.entry(word).and_modify(|known| *known *= i8::from(*known == sign)).or_insert(sign);
                    entries += 1;
                }
                // A title or a header.
                None if entries == 0 && number <= 5 => {}
                None => {
                    bail!("{}, line {number}: write a word, a tab, and positive, negative or a number", file.display())
                }
            }
        }
        ensure!(entries > 0, "{} has no line with a word, a tab and a polarity", file.display());
    }
    Ok(words
        .into_iter()
        .filter(|(word, sign)| *sign != 0 && !word.is_empty())
        .map(|(word, sign)| (word, sign > 0))
        .collect())
}

fn entry(line: &str) -> Option<(&str, i8)> {
    let separator = ['\t', ';', ','].into_iter().find(|separator| line.contains(*separator))?;
    let mut cells = line.split(separator).map(|cell| cell.trim().trim_matches('"'));
    let (word, polarity) = (cells.next()?, cells.next()?);
    let signed = || polarity.replace(',', ".").parse::<f32>().ok()?.partial_cmp(&0.0).map(|sign| sign as i8);
    Some((word, labels::polarity(polarity).or_else(signed)?))
}
