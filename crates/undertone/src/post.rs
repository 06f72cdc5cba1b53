//! What callers pass in, and its limits.

use std::borrow::Cow;
use std::ops::Range;

use serde::Deserialize;

use crate::{Code, Error, Picture, Result, Span};

/// The most characters in a text.
pub const MAX_TEXT_CHARS: usize = 1_000_000;
/// The most aspects that a post may name.
pub const MAX_ASPECTS: usize = 256;
/// The most characters in an aspect's name.
pub const MAX_NAME_CHARS: usize = 200;

/// A text, and what to judge in it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "EnginePost", optional_fields))]
pub struct Post {
    /// The text.
    pub text: String,
    /// Its title, which is read before the text. Offsets never point into it.
    pub title: Option<String>,
    /// The aspects to judge. With `None`, the model finds them.
    pub aspects: Option<Vec<AspectQuery>>,
    /// Its picture.
    #[serde(skip)]
    pub image: Option<Picture>,
    /// For sarcasm: the earlier turns or the headline, oldest first.
    #[serde(default)]
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    pub context: Vec<String>,
    /// For sarcasm: other comments by its author.
    #[serde(default)]
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    pub author_history: Vec<String>,
    /// For sarcasm: other comments from its forum.
    #[serde(default)]
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    pub forum_history: Vec<String>,
}

/// An aspect to judge.
/// It is a name, which need not stand in the text, or a span of the text.
#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "an aspect must be a name, or { term, start, end } with whole-number offsets")]
#[cfg_attr(test, derive(ts_rs::TS), ts(untagged))]
pub enum AspectQuery {
    /// A word of the text, or a topic that it may only imply.
    Name(String),
    /// A part of the text.
    Span {
        /// If given, what the offsets must select.
        #[cfg_attr(test, ts(optional))]
        term: Option<String>,
        /// First offset, in the call's [`Units`].
        start: usize,
        /// One past the last.
        end: usize,
    },
}

/// What offsets count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Units {
    /// Unicode code points, as in Python and the data files.
    #[default]
    CodePoints,
    /// UTF-16 code units, as in JavaScript.
    Utf16,
}

/// Options of one call.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "EngineOptions"))]
pub struct Options {
    /// Also judge each sentence.
    pub sentences: bool,
    /// Also weigh each word.
    pub explain: bool,
    /// What offsets count, in posts and results.
    #[serde(skip)]
    pub units: Units,
}

/// All of a post that is read: its title, if it has one, and its text.
pub struct Content<'a> {
    /// Both as one string.
    pub text: Cow<'a, str>,
    /// The byte at which the post's own text starts.
    pub body: usize,
}

impl<'a> Content<'a> {
    /// Puts the title on a line before the text, as a sentence. A title that only repeats the text's start is left out.
    pub fn new(title: Option<&str>, text: &'a str) -> Self {
        let title = title.unwrap_or_default().trim();
        if text.trim_start().starts_with(title.trim_end_matches(['.', '…'])) {
            return Self { text: text.into(), body: 0 };
        }
        let stop = if title.ends_with(char::is_alphanumeric) && !text.trim().is_empty() { "." } else { "" };
        let both = format!("{title}{stop}\n{text}");
        Self { body: both.len() - text.len(), text: both.into() }
    }
}

impl Post {
    pub(crate) fn names_aspects(&self) -> bool {
        self.aspects.as_ref().is_some_and(|aspects| !aspects.is_empty())
    }

    /// Fails if there is too much of it.
    pub(crate) fn content(&self) -> Result<Content<'_>> {
        for (name, part) in [("text", &*self.text), ("title", self.title.as_deref().unwrap_or_default())] {
            if part.len() > MAX_TEXT_CHARS && part.chars().nth(MAX_TEXT_CHARS).is_some() {
                let message = format!("the {name} has more than {MAX_TEXT_CHARS} characters; split it");
                return Err(Error::new(Code::TextTooLong, message));
            }
        }
        Ok(Content::new(self.title.as_deref(), &self.text))
    }
}

/// Converts between the bytes of a post's content and the caller's offsets into its text.
pub(crate) struct Offsets<'a> {
    text: &'a str,
    /// For each character of the post's own text, and its end: the byte and the offset.
    marks: Vec<(u32, u32)>,
}

impl<'a> Offsets<'a> {
    pub fn new(Content { text, body }: &'a Content, units: Units) -> Self {
        let mut marks = vec![(*body as u32, 0)];
        for c in text[*body..].chars() {
            let (byte, offset) = marks[marks.len() - 1];
            let width = if units == Units::Utf16 { c.len_utf16() } else { 1 };
            marks.push((byte + c.len_utf8() as u32, offset + width as u32));
        }
        Self { text, marks }
    }

    /// Whether the bytes start in the title.
    pub fn in_title(&self, bytes: &Range<usize>) -> bool {
        bytes.start < self.marks[0].0 as usize
    }

    /// `None` for bytes of the title.
    pub fn span(&self, bytes: Range<usize>) -> Option<Span> {
        let offset = |byte| self.marks[self.marks.partition_point(|mark| (mark.0 as usize) < byte)].1 as usize;
        let span =
            || Span { start: offset(bytes.start), end: offset(bytes.end), text: self.text[bytes.clone()].into() };
        (!self.in_title(&bytes)).then(span)
    }

    /// The bytes that a caller's span selects, which must be its `term` where that is given.
    pub fn bytes(&self, start: usize, end: usize, term: Option<&str>) -> Result<Range<usize>> {
        let byte = |offset| {
            self.marks.binary_search_by_key(&offset, |mark| mark.1 as usize).map(|at| self.marks[at].0 as usize)
        };
        let invalid =
            |cause: String| Err(Error::new(Code::InvalidInput, format!("the aspect at {start}..{end} {cause}")));
        match (byte(start), byte(end), term) {
            (Ok(from), Ok(to), Some(term)) if from < to && term != &self.text[from..to] => {
                invalid(format!("selects {:?}, not its term {term:?}", &self.text[from..to]))
            }
            (Ok(from), Ok(to), _) if from < to => Ok(from..to),
            _ => invalid(format!(
                "is empty, cuts a character or runs past the text's end at {}",
                self.marks[self.marks.len() - 1].1
            )),
        }
    }
}
