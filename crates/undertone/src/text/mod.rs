//! Text preparation, shared by training and inference: from the caller's string to pieces, words, sentences and
//! windows, each with offsets back into that string.

mod compounds;
pub mod detector;
mod guard;
mod markup;
mod normalize;
mod packs;
mod reading;
mod sample;
mod script;
mod segment;
mod tokenizer;

use std::ops::Range;

pub use detector::Detector;
pub use guard::LanguageGuard;
pub use normalize::Char;
pub use packs::{PACK_SPEC, PACK_TABLE, PackEntry, PackSpec};
pub use reading::{LANGUAGES, Legibility, Reading, Reason};
pub use sample::Sample;
pub(crate) use script::is_hiragana;
pub use script::{Script, is_han, is_thai, is_unspaced};
pub use tokenizer::{Markers, Scheme, Tokenizer, Vocabulary};

/// A piece of the vocabulary at its place in a text.
#[derive(Clone, Debug, PartialEq)]
pub struct Token {
    /// Vocabulary id.
    pub id: u32,
    /// Its normalised characters. Empty for a piece that only marks the start of a word.
    pub chars: Range<usize>,
}

/// A prepared text.
#[derive(Clone, Debug)]
pub struct Encoded<'a> {
    /// The caller's string.
    pub source: &'a str,
    /// The normalised characters, with one space for each run of white space.
    pub chars: Vec<Char>,
    /// The pieces.
    pub tokens: Vec<Token>,
    /// The tokens of each word. Punctuation marks, emoji and most pieces of a script without spaces are words of their own.
    pub words: Vec<Range<usize>>,
    /// Its language, and the packs that it was read with.
    pub reading: Reading,
}

/// Those of some ascending ranges that start within another.
pub fn starting_in<'a>(parts: &'a [Range<usize>], within: &Range<usize>) -> &'a [Range<usize>] {
    let rank = |at: usize| parts.partition_point(|part| part.start < at);
    &parts[rank(within.start)..rank(within.end.max(within.start))]
}

impl Encoded<'_> {
    /// The ids of some tokens.
    pub fn ids(&self, tokens: Range<usize>) -> impl Iterator<Item = u32> {
        self.tokens[tokens].iter().map(|token| token.id)
    }

    /// The normalised characters of some tokens, which must be at least one.
    pub fn chars_of(&self, tokens: &Range<usize>) -> &[Char] {
        &self.chars[self.tokens[tokens.start].chars.start..self.tokens[tokens.end - 1].chars.end]
    }

    /// The normalised text of some tokens.
    pub fn text_of(&self, tokens: &Range<usize>) -> String {
        self.chars_of(tokens).iter().map(|c| c.value).collect()
    }

    /// The bytes of the source that some tokens stand for.
    pub fn bytes_of(&self, tokens: &Range<usize>) -> Range<usize> {
        let start = self.chars[self.tokens[tokens.start].chars.start].start as usize;
        start..self.chars_of(tokens).last().map_or(start, |c| c.end as usize)
    }

    /// Whether the tokens start with a letter or digit that the source spells, not an emoji's name or a mark.
    pub fn is_spelled(&self, tokens: &Range<usize>) -> bool {
        self.source[self.bytes_of(tokens)].starts_with(char::is_alphanumeric)
    }

    /// The tokens that touch some bytes of the source.
    pub fn tokens_in(&self, bytes: &Range<usize>) -> Range<usize> {
        let last_char = |token: &Token| self.chars[token.chars.end.max(token.chars.start + 1) - 1];
        let start = self.tokens.partition_point(|token| last_char(token).end as usize <= bytes.start);
        let end = self.tokens.partition_point(|token| (self.chars[token.chars.start].start as usize) < bytes.end);
        start..end.max(start)
    }

    /// The words that start within some tokens.
    pub fn words_in(&self, tokens: &Range<usize>) -> &[Range<usize>] {
        starting_in(&self.words, tokens)
    }

    /// The bytes of each place where `name` stands as whole words, compared after normalising both. A Korean word
    /// may go on with its particles.
    pub fn mentions<'a>(&'a self, name: &'a Encoded) -> impl Iterator<Item = Range<usize>> + 'a {
        let length = name.chars.len();
        let inside_word = |at: usize| at > 0 && at < self.chars.len() && self.chars[at - 1].joins(self.chars[at]);
        let is_korean = name.chars.last().is_some_and(|c| Script::of(c.value) == Some(Script::Hangul));
        (0..(self.chars.len() + 1).saturating_sub(length))
            .filter(move |&at| length > 0 && self.chars[at..].iter().zip(&name.chars).all(|(a, b)| a.value == b.value))
            .filter(move |&at| !inside_word(at) && (is_korean || !inside_word(at + length)))
            .map(move |at| self.chars[at].start as usize..self.chars[at + length - 1].end as usize)
    }
}
