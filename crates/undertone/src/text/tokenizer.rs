//! Unigram and WordPiece tokenisation with exact offsets. Marker pieces never match text.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::normalize::{Char, normalize};
use super::packs::{Slot, slots};
use super::{Encoded, LanguageGuard, PackEntry, Reading, Token, is_han, is_unspaced};
use crate::{Error, Result};

/// Pieces longer than this many characters are never matched.
const LONGEST_PIECE: usize = 24;

/// How words are cut into pieces.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scheme {
    /// SentencePiece: the likeliest split, with `▁` before each word.
    Unigram {
        /// Each piece's log-probability.
        scores: Vec<f32>,
    },
    /// BERT: the longest match first, with `##` before pieces inside a word.
    WordPiece {
        /// Whether the base was trained without accents.
        strip_accents: bool,
    },
}

/// The ids of the pieces that stand for no text.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Markers {
    /// Before a text.
    pub start: u32,
    /// After a text.
    pub end: u32,
    /// In a prompt, where the answer goes.
    pub mask: u32,
    /// For characters that no piece covers.
    pub unknown: u32,
}

impl Markers {
    /// All four ids.
    pub fn all(self) -> [u32; 4] {
        [self.start, self.end, self.mask, self.unknown]
    }
}

/// A tokenizer's data, as a model file holds it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Vocabulary {
    /// How words are cut.
    pub scheme: Scheme,
    /// The pieces, by id.
    pub pieces: Vec<Box<str>>,
    /// The special pieces.
    pub markers: Markers,
    /// Characters that are read as other text: traditional Chinese as simplified, an emoji without a piece as its name
    /// between spaces.
    pub stand_ins: BTreeMap<char, String>,
    /// Tells the model's languages from others.
    pub guard: LanguageGuard,
    /// Sorted words that would otherwise come apart: Chinese ones of several pieces, Vietnamese ones of two syllables.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub compounds: Vec<Box<str>>,
    /// The languages whose further pieces are in files of their own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub packs: Vec<PackEntry>,
}

impl Vocabulary {
    /// The text that a piece stands for, with a space before a new word. A marker is a space.
    pub fn spell(&self, id: u32) -> impl Iterator<Item = char> {
        let piece = if self.markers.all().contains(&id) { "▁" } else { &self.pieces[id as usize] };
        let inner = piece.strip_prefix("##").filter(|_| matches!(self.scheme, Scheme::WordPiece { .. }));
        let spaced = matches!(self.scheme, Scheme::WordPiece { .. }) && inner.is_none() && !piece.starts_with(is_han);
        spaced.then_some(' ').into_iter().chain(inner.unwrap_or(piece).chars().map(|c| if c == '▁' { ' ' } else { c }))
    }
}

/// A piece's id and log-probability.
#[derive(Clone, Copy)]
struct Piece {
    id: u32,
    score: f32,
}

/// Pieces by their text: those of a model, or of a pack.
pub(super) struct Lexicon(FxHashMap<Box<str>, Piece>);

impl Lexicon {
    /// The pieces have the ids from `first` on. WordPiece has no scores.
    pub fn new(pieces: Vec<Box<str>>, first: u32, mut scores: Vec<f32>) -> Self {
        scores.resize(pieces.len(), 0.0);
        Self(pieces.into_iter().zip((first..).zip(scores).map(|(id, score)| Piece { id, score })).collect())
    }
}

/// Prepares texts for one vocabulary.
pub struct Tokenizer {
    vocabulary: Vocabulary,
    lexicon: Lexicon,
    pub(super) slots: Vec<Slot>,
    unknown_score: f32,
}

impl Tokenizer {
    /// Indexes the vocabulary.
    pub fn new(vocabulary: Vocabulary) -> Result<Self> {
        let (count, markers) = (vocabulary.pieces.len(), vocabulary.markers.all());
        let scores = if let Scheme::Unigram { scores } = &vocabulary.scheme { Some(scores) } else { None };
        if markers.iter().any(|&id| id as usize >= count) || scores.is_some_and(|scores| scores.len() != count) {
            return Err(Error::damaged("its markers or scores do not fit its vocabulary"));
        }
        if vocabulary.stand_ins.values().any(|text| text.len() > 128) {
            return Err(Error::damaged("a stand-in is longer than 128 bytes"));
        }
        // SentencePiece's penalty for a character that has no piece.
        let unknown_score = scores.into_iter().flatten().copied().fold(0.0, f32::min) - 10.0;
        let mut lexicon = Lexicon::new(vocabulary.pieces.clone(), 0, scores.cloned().unwrap_or_default());
        markers.iter().for_each(|&id| _ = lexicon.0.remove(&vocabulary.pieces[id as usize]));
        Ok(Self { slots: slots(&vocabulary)?, vocabulary, lexicon, unknown_score })
    }

    /// The data that the tokenizer was made from.
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    /// Prepares a text with the model's own pieces, whatever its language.
    pub fn encode<'a>(&self, source: &'a str) -> Encoded<'a> {
        self.encode_by(source, Reading::default())
    }

    /// Prepares a text with the packs of a reading that has been [accepted](Self::read).
    pub(crate) fn encode_by<'a>(&self, source: &'a str, reading: Reading) -> Encoded<'a> {
        let packs = reading.packs.iter().filter_map(|&at| self.slots[at].pack.get());
        let lexicons: Vec<_> = [&self.lexicon].into_iter().chain(packs.map(|pack| &pack.lexicon)).collect();
        let strip_accents = self.vocabulary.scheme == Scheme::WordPiece { strip_accents: true };
        let chars = normalize(source, &self.vocabulary.stand_ins, strip_accents);
        let mut tokens = Vec::new();
        let together = |a: &Char, b: &Char| match self.vocabulary.scheme {
            Scheme::Unigram { .. } => a.value != ' ' && b.value != ' ',
            Scheme::WordPiece { .. } => a.runs_on(*b),
        };
        let mut at = 0;
        for run in chars.chunk_by(together) {
            match &self.vocabulary.scheme {
                _ if run[0].value == ' ' => {}
                Scheme::Unigram { .. } => self.unigram(run, at, &lexicons, &mut tokens),
                Scheme::WordPiece { .. } => self.word_piece(run, at, &mut tokens),
            }
            at += run.len();
        }
        let words = words(&chars, &tokens);
        Encoded { source, chars, tokens, words, reading }
    }

    /// Viterbi's search over `▁` and the run, which starts at character `first` of the text.
    fn unigram(&self, run: &[Char], first: usize, lexicons: &[&Lexicon], tokens: &mut Vec<Token>) {
        let unknown = self.vocabulary.markers.unknown;
        let text: String = std::iter::once('▁').chain(run.iter().map(|c| c.value)).collect();
        let bounds: Vec<usize> = text.char_indices().map(|(at, _)| at).chain([text.len()]).collect();
        // A hashtag runs its words together, so there any piece may be one that starts a word.
        let hashtag = run[0].value == '#' && run.get(1).is_some_and(|c| c.value.is_ascii_alphabetic());
        let look_up = |piece: &str| lexicons.iter().find_map(|lexicon| lexicon.0.get(piece).copied());
        let find = |piece: &str| {
            let opening = hashtag.then(|| look_up(&format!("▁{piece}"))).flatten();
            look_up(piece).into_iter().chain(opening).max_by(|a, b| a.score.total_cmp(&b.score))
        };
        // For each end: the best score up to it, and where that path's last piece starts, with its id.
        let mut best: Vec<Option<(f64, usize, u32)>> = vec![None; bounds.len()];
        for start in 0..bounds.len() - 1 {
            let before = best[start].map_or(0.0, |(score, ..)| score);
            for end in start + 1..bounds.len().min(start + 1 + LONGEST_PIECE) {
                let (id, score) = match find(&text[bounds[start]..bounds[end]]) {
                    Some(Piece { id, score }) => (id, score),
                    None if end == start + 1 => (unknown, self.unknown_score),
                    None => continue,
                };
                if best[end].is_none_or(|(other, ..)| before + f64::from(score) > other) {
                    best[end] = Some((before + f64::from(score), start, id));
                }
            }
        }
        let (already, mut end) = (tokens.len(), bounds.len() - 1);
        while let Some((_, start, id)) = best[end] {
            let chars = first + start.saturating_sub(1)..first + end - 1;
            match tokens[already..].last_mut() {
                Some(after) if id == unknown && after.id == unknown => after.chars.start = chars.start,
                _ => tokens.push(Token { id, chars }),
            }
            end = start;
        }
        tokens[already..].reverse();
    }

    fn word_piece(&self, run: &[Char], first: usize, tokens: &mut Vec<Token>) {
        let (already, mut start) = (tokens.len(), 0);
        while start < run.len() {
            let lookup = |end: usize| {
                let prefix = if start > 0 { "##" } else { "" };
                let piece: String = prefix.chars().chain(run[start..end].iter().map(|c| c.value)).collect();
                self.lexicon.0.get(piece.as_str()).map(|piece| (piece.id, end))
            };
            let Some((id, end)) = (start + 1..=run.len().min(start + LONGEST_PIECE)).rev().find_map(lookup) else {
                tokens.truncate(already);
                return tokens.push(Token { id: self.vocabulary.markers.unknown, chars: first..first + run.len() });
            };
            tokens.push(Token { id, chars: first + start..first + end });
            start = end;
        }
    }
}

/// Groups tokens into words. An apostrophe between letters does not part them, nor does anything within one source
/// character.
fn words(chars: &[Char], tokens: &[Token]) -> Vec<Range<usize>> {
    let letter = |at: usize| chars.get(at).is_some_and(|c| c.value.is_alphabetic() && !is_unspaced(c.value));
    let apostrophe = |at: usize| at > 0 && chars[at].value == '\'' && letter(at - 1) && letter(at + 1);
    let together = |a: &Token, b: &Token| {
        let at = b.chars.start;
        a.chars.is_empty()
            || chars[a.chars.end - 1].end > chars[at].start
            || (a.chars.end == at && (chars[at - 1].joins(chars[at]) || apostrophe(at) || apostrophe(at - 1)))
    };
    let mut next = 0;
    let ranges = tokens.chunk_by(together).map(|word| {
        next += word.len();
        next - word.len()..next
    });
    ranges.collect()
}
