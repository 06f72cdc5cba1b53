//! Folds the many spellings of a text into one, and remembers where each character came from.

use std::collections::BTreeMap;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::{canonical_combining_class, is_combining_mark};

use super::markup;
use super::script::{is_han, is_katakana, is_unspaced};

/// A normalised character and the bytes of the source that it stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Char {
    /// The character.
    pub value: char,
    /// First byte in the source.
    pub start: u32,
    /// One past the last byte, including marks and modifiers.
    pub end: u32,
}

impl Char {
    /// Whether BERT takes this character and the next for parts of one word.
    pub(super) fn runs_on(self, next: Self) -> bool {
        let letter = |c: char| (c.is_alphanumeric() || is_combining_mark(c)) && !is_han(c);
        letter(self.value) && letter(next.value)
    }

    /// Whether no word can end between this character and the next. Without spaces, that is known only within a
    /// Japanese loanword, and beside a Thai vowel or mark that cannot stand without its consonant.
    pub(super) fn joins(self, next: Self) -> bool {
        let (first, second) = (self.value, next.value);
        let bound = (is_katakana(first) && is_katakana(second))
            || matches!(first, 'เ'..='ไ' | '\u{e31}')
            || matches!(second, 'ะ'..='\u{e3a}' | 'ๅ'..='\u{e4e}' | 'ゃ' | 'ゅ' | 'ょ' | 'っ');
        self.runs_on(next) && (bound || !(is_unspaced(first) || is_unspaced(second)))
    }
}

/// Controls, zero-width and direction marks, variation selectors, skin tones, tags and the replacement character.
fn is_silent(c: char) -> bool {
    (c.is_control() && !c.is_whitespace())
        || matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{20e3}')
        || matches!(c, '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{fffc}'..='\u{fffd}')
        || matches!(c, '\u{1f3fb}'..='\u{1f3ff}' | '\u{e0000}'..='\u{e01ef}')
}

fn is_mark(c: char) -> bool {
    !c.is_ascii() && canonical_combining_class(c) != 0
}

/// The parts of a decomposed Korean syllable after its first, and the voicing marks of half-width kana.
fn completes_letter(c: char) -> bool {
    matches!(c, '\u{1160}'..='\u{11ff}' | '\u{ff9e}' | '\u{ff9f}')
}

/// NFKC, lower case and straight quotes; markup read and stand-ins put in; silent characters and stretched letters
/// left out; white space collapsed and trimmed.
pub(super) fn normalize(text: &str, stand_ins: &BTreeMap<char, String>, strip_accents: bool) -> Vec<Char> {
    /// More marks than any script stacks on one letter are decoration.
    const CLUSTER: usize = 5;
    let mut out = Vec::with_capacity(text.len().min(1 << 16));
    let mut at = 0;
    let mut previous = ' ';
    while let Some(first) = text[at..].chars().next() {
        let start = at as u32;
        let markup = markup::read(&text[at..], previous);
        let trails = |&c: &char| !c.is_ascii() && (is_mark(c) || is_silent(c) || completes_letter(c));
        let trailing = text[at..].chars().skip(1).take_while(trails);
        let plain = &text[at..at + first.len_utf8() + trailing.map(char::len_utf8).sum::<usize>()];
        let (cluster, length) = markup.as_ref().map_or((plain, plain.len()), |it| (&it.meaning, it.length));
        at += length;
        let mut emit = |value: char| {
            let repeated = std::mem::replace(&mut previous, value) == value;
            let mut put = |value| push(&mut out, Char { value, start, end: at as u32 });
            match (value, stand_ins.get(&value)) {
                ('‘' | '’', _) => put('\''),
                ('“' | '”', _) => put('"'),
                (_, Some(name)) if repeated && name.starts_with(' ') => {}
                (_, Some(stand_in)) => stand_in.chars().for_each(put),
                (_, None) => put(if value.is_whitespace() { ' ' } else { value }),
            }
        };
        let kept = cluster.chars().filter(|&c| !is_silent(c)).take(if markup.is_some() { usize::MAX } else { CLUSTER });
        if cluster.len() == 1 {
            kept.for_each(|c| emit(c.to_ascii_lowercase()));
        } else if matches!(cluster, "İ" | "I\u{307}" | "i\u{307}") {
            // Unicode's lower case of this Turkish capital keeps a second dot.
            emit('i');
        } else if strip_accents {
            kept.nfkd().flat_map(char::to_lowercase).filter(|&c| !is_mark(c)).for_each(emit);
        } else {
            kept.nfkd().flat_map(char::to_lowercase).nfc().for_each(emit);
        }
    }
    out.pop_if(|last| last.value == ' ');
    out
}

/// A run of one character is cut to three, unless it is a number.
fn push(out: &mut Vec<Char>, next: Char) {
    match out.as_mut_slice() {
        [] | [.., Char { value: ' ', .. }] if next.value == ' ' => {}
        [.., a, b, last] if [a.value, b.value, last.value] == [next.value; 3] && !next.value.is_numeric() => {
            last.end = next.end
        }
        _ => out.push(next),
    }
}
