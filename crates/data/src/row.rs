//! What every format is read into.

use std::ops::Range;
use std::path::PathBuf;

/// One post, with its answers if [`Options::labelled`](crate::Options::labelled) asks for them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Row {
    /// The line, or the spreadsheet row, on which the post starts, counted from 1.
    pub line: usize,
    /// The post, which may be empty.
    pub text: String,
    /// The language that the file states.
    pub lang: Option<String>,
    /// The class of the whole post, trimmed and in NFC.
    pub label: Option<String>,
    /// A rating from 1 to 5.
    pub stars: Option<u8>,
    /// `None` if the file does not speak of aspects; empty if it says that the post has none.
    pub aspects: Option<Vec<Aspect>>,
    /// The earlier turns or the headline, oldest first.
    pub context: Vec<String>,
    /// The path of its picture, with the data file's folder before it.
    pub image: Option<PathBuf>,
    /// Its author, then its forum.
    pub sources: [Source; 2],
    /// The input's own values, aligned with [`Reader::columns`](crate::Reader::columns).
    pub cells: Vec<String>,
}

/// An author or a forum.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Source {
    /// The name that its other rows have too.
    pub name: Option<String>,
    /// Its other comments.
    pub history: Vec<String>,
}

/// Something that a post speaks of.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Aspect {
    /// Words of the text, or the name of a category.
    pub term: String,
    /// Where the term is in the text, in code points; `None` for a name.
    pub span: Option<Range<usize>>,
    /// The sentiment toward it.
    pub label: Option<String>,
    /// The words that carry the sentiment, in code points; `None` if they are not annotated.
    pub opinions: Option<Vec<Range<usize>>>,
}

impl Row {
    /// Checks that the row can be trained on: it has an answer, and its spans fit its text.
    pub(crate) fn check_answers(&self) -> Result<(), String> {
        let aspects = self.aspects.as_deref();
        let aspects_answer = aspects.is_some_and(|all| all.is_empty() || all.iter().any(|a| a.label.is_some()));
        if self.label.is_none() && self.stars.is_none() && !aspects_answer {
            return Err("the row has no label, stars or labelled aspects; fill in its answer or remove it".into());
        }
        for Aspect { term, span, opinions, .. } in aspects.unwrap_or_default() {
            if let Some(span) = span {
                let found = self.select(span)?;
                if found != term {
                    return Err(format!("{span:?} selects {found:?}, not the term {term:?}; count in code points"));
                }
            }
            for opinion in opinions.iter().flatten() {
                self.select(opinion)?;
            }
        }
        Ok(())
    }

    fn select(&self, span: &Range<usize>) -> Result<&str, String> {
        let byte = |n| self.text.char_indices().map(|(at, _)| at).chain([self.text.len()]).nth(n);
        match (byte(span.start), byte(span.end)) {
            (Some(start), Some(end)) if start < end => Ok(&self.text[start..end]),
            _ => Err(format!(
                "{span:?} is not a span of a text of {} characters; count in code points",
                self.text.chars().count()
            )),
        }
    }
}
