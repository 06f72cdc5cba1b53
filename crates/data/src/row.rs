//! What every format is read into.

use std::ops::Range;
use std::path::PathBuf;

/// One post, with its answers if [`Options::labelled`](crate::Options::labelled) asks for them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Row {
    /// The line, the spreadsheet row or the place in a JSON list at which the post starts, counted from 1.
    pub line: usize,
    /// The post, which may be empty.
    pub text: String,
    /// What is read before the text: its title, or the answers to earlier questions, one a line.
    pub title: Option<String>,
    /// Its date as written. [`dates::read`](crate::dates::read) reads those of a whole file, since `03/04/2025` depends
    /// on the others.
    pub date: Option<String>,
    /// Its product, shop or other group, as written. [`groups::Groups`](crate::groups::Groups) unifies the spellings.
    pub group: Option<String>,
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
    /// The input's own values, aligned with [`Reader::columns`](crate::Reader::columns). JSON fields that first
    /// appear far down the file come after those.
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
    pub(crate) fn has_answer(&self) -> bool {
        let answers = |all: &Vec<Aspect>| all.is_empty() || all.iter().any(|aspect| aspect.label.is_some());
        self.label.is_some() || self.stars.is_some() || self.aspects.as_ref().is_some_and(answers)
    }

    /// Checks that its spans fit its text.
    pub(crate) fn check_spans(&self) -> Result<(), String> {
        for Aspect { term, span, opinions, .. } in self.aspects.iter().flatten() {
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
