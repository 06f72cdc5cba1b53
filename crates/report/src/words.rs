//! The words of a clause, for comparing wordings and choosing names. It needs no model's vocabulary.

use std::ops::Range;

use undertone::text::{is_han, is_unspaced};

/// A word, or one character of a script that is written without spaces.
pub(crate) struct Word {
    pub bytes: Range<usize>,
    pub folded: String,
}

/// The words of a text, without marks and emoji.
pub(crate) fn words(text: &str) -> Vec<Word> {
    let mut found: Vec<Range<usize>> = Vec::new();
    let mut in_word = false;
    for (at, c) in text.char_indices() {
        let end = at + c.len_utf8();
        let is_apostrophe = matches!(c, '\'' | '’') && text[end..].starts_with(char::is_alphabetic);
        let is_accent = matches!(c, '\u{300}'..='\u{36f}');
        let is_letter = c.is_alphanumeric() && !is_unspaced(c);
        in_word = match found.last_mut() {
            Some(word) if in_word && (is_letter || is_apostrophe || is_accent) => {
                word.end = end;
                true
            }
            _ => {
                found.extend((is_letter || is_unspaced(c)).then_some(at..end));
                is_letter
            }
        };
    }
    found
        .into_iter()
        .map(|bytes| Word { folded: text[bytes.clone()].to_lowercase().replace('’', "'"), bytes })
        .collect()
}

/// About how many English words it would take to say as much.
pub(crate) fn length(words: &[Word]) -> f32 {
    let weight = |word: &Word| match word.folded.chars().next() {
        Some(c) if is_han(c) => 0.6,
        Some(c) if is_unspaced(c) => 0.3,
        _ => 1.0,
    };
    words.iter().map(weight).sum()
}

/// Whether most words of the shorter text are in the other too.
pub(crate) fn nearly_repeat(a: &[Word], b: &[Word]) -> bool {
    let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    let shared = short.iter().filter(|word| long.iter().any(|other| other.folded == word.folded)).count();
    4 * shared >= 3 * short.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_keep_their_apostrophes_and_accents_and_lose_their_marks() {
        let cases: [(&str, &[&str]); 4] = [
            ("Can’t log in!! 😡 'ever'", &["can't", "log", "in", "ever"]),
            ("app闪退，2次", &["app", "闪", "退", "2", "次"]),
            ("Rất te\u{323}\u{302}.", &["rất", "te\u{323}\u{302}"]),
            ("... \u{301}", &[]),
        ];
        for (text, expected) in cases {
            assert_eq!(words(text).iter().map(|word| &word.folded).collect::<Vec<_>>(), expected);
        }
    }
}
