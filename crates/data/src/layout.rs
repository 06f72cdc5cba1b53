//! Decides which columns hold the text and the answers: by flag, then by name, then by content.

use std::collections::HashSet;

use crate::error::{Error, Result, quote};
use crate::lines::SAMPLE;
use crate::{Options, fields, names};

/// Column names, with the first rows under them.
pub(crate) struct Sample<'a> {
    pub columns: &'a [String],
    pub rows: &'a [Vec<String>],
}

/// The columns that hold the answers.
#[derive(Clone, Copy, Default)]
pub(crate) struct Answers {
    pub label: Option<usize>,
    pub stars: Option<usize>,
}

/// The columns that the flag names, or else those with the most usual name for text.
pub(crate) fn named_text(columns: &[String], options: &Options) -> Vec<usize> {
    match &options.text_column {
        Some(given) => names::find_given(columns, given),
        None => names::find(columns, names::TEXT),
    }
}

/// Whether a cell reads like a post: several words, or several Chinese characters.
pub(crate) fn is_prose(cell: &str) -> bool {
    cell.split_whitespace().filter(|word| word.chars().any(char::is_alphabetic)).nth(2).is_some()
        || cell.chars().filter(|c| ('\u{3400}'..='\u{9fff}').contains(c)).nth(4).is_some()
}

impl Sample<'_> {
    pub fn text(&self, options: &Options) -> Result<usize> {
        let named = named_text(self.columns, options);
        if let Some(given) = &options.text_column {
            return self.only(&named, &format!("column {given:?}"), "--column");
        }
        let has_words = |&i: &usize| self.values(i).any(|cell| cell.chars().any(char::is_alphabetic));
        // `Review` may hold the rating, or the review's number.
        let mut candidates: Vec<_> = named.iter().copied().filter(has_words).collect();
        if candidates.is_empty() {
            let unnamed: Vec<_> = self.unnamed(options).filter(has_words).collect();
            let is_blank = |&i: &usize| self.values(i).next().is_none();
            candidates = unnamed.iter().copied().filter(|&i| self.share(i, is_prose) >= 0.3).collect();
            if !named.is_empty() && (candidates.is_empty() || named.iter().all(is_blank)) {
                candidates = named;
            } else if candidates.is_empty() {
                candidates = if self.columns.len() == 1 { vec![0] } else { unnamed };
            }
        }
        self.only(&candidates, "text column", "--column")
    }

    /// Finds the answers. Unless one is `required`, only names that leave no doubt are taken.
    pub fn answers(&self, text: usize, required: bool, options: &Options) -> Result<Answers> {
        let all_stars = |&i: &usize| self.values(i).all(|cell| fields::stars(cell).is_some());
        let only = |found: &[usize]| self.only(found, "label column", "--label-column");
        if let Some(given) = &options.label_column {
            let i =
                self.only(&names::find_given(self.columns, given), &format!("column {given:?}"), "--label-column")?;
            if i == text {
                return Err(Error::file(format!("{given:?} is the text column; give --label-column another")));
            }
            let rating = names::is(&self.columns[i], names::STARS) || names::is(&self.columns[i], names::MAYBE_STARS);
            let stars = (rating && all_stars(&i)).then_some(i);
            return Ok(Answers { label: stars.is_none().then_some(i), stars });
        }

        let find = |tiers| names::find(self.columns, tiers).into_iter().filter(|&i| i != text).collect::<Vec<_>>();
        let (labels, ratings) = (find(names::LABEL), find(names::STARS));
        if !labels.is_empty() {
            // Beside a label, a rating on another scale is passed over.
            let stars = ratings.into_iter().find(|&i| self.share(i, |cell| fields::stars(cell).is_some()) > 0.7);
            return Ok(Answers { label: Some(only(&labels)?), stars });
        }
        if !ratings.is_empty() {
            let i = only(&ratings)?;
            // A rating column that holds only words, such as "good" and "bad", is a label column.
            let words = self.share(i, |cell| fields::stars(cell).is_none() && !cell.contains(char::is_numeric)) == 1.0;
            return Ok(Answers { label: words.then_some(i), stars: (!words).then_some(i) });
        }
        if !required {
            return Ok(Answers::default());
        }
        let scores: Vec<_> = find(names::MAYBE_STARS).into_iter().filter(all_stars).collect();
        let mut candidates = [scores.clone(), find(names::MAYBE_LABEL)].concat();
        if candidates.is_empty() {
            let plausible = |&i: &usize| !names::is_known(&self.columns[i]) || find(names::MAYBE_STARS).contains(&i);
            candidates =
                (0..self.columns.len()).filter(|&i| i != text && self.has_classes(i)).filter(plausible).collect();
        }
        let i = only(&candidates)?;
        let stars = scores.contains(&i).then_some(i);
        Ok(Answers { label: stars.is_none().then_some(i), stars })
    }

    /// The columns that no name or flag gives another meaning.
    fn unnamed(&self, options: &Options) -> impl Iterator<Item = usize> {
        let label = options.label_column.as_ref().map(|given| names::find_given(self.columns, given));
        (0..self.columns.len()).filter(move |i| {
            let name = &self.columns[*i];
            (!names::is_known(name) || names::is(name, names::TEXT)) && !label.iter().flatten().any(|l| l == i)
        })
    }

    fn values(&self, column: usize) -> impl Iterator<Item = &str> {
        self.rows.iter().filter_map(move |row| row.get(column)).map(|cell| cell.trim()).filter(|cell| !cell.is_empty())
    }

    fn share(&self, column: usize, test: impl Fn(&str) -> bool) -> f64 {
        self.values(column).filter(|cell| test(cell)).count() as f64 / self.values(column).count().max(1) as f64
    }

    /// Whether a column repeats a few values. One value will do in a long file, which may be sorted by class.
    fn has_classes(&self, column: usize) -> bool {
        let fewest = if self.rows.len() < SAMPLE / 2 { 2 } else { 1 };
        let most = (self.values(column).count() / 2).clamp(3, 50);
        (fewest..=most).contains(&self.values(column).collect::<HashSet<_>>().len())
    }

    fn only(&self, candidates: &[usize], what: &str, flag: &str) -> Result<usize> {
        let list = |indices: &[usize]| indices.iter().map(|&i| quote(&self.columns[i])).collect::<Vec<_>>().join(", ");
        match candidates {
            [only] => Ok(*only),
            [] => {
                let all = list(&(0..self.columns.len()).collect::<Vec<_>>());
                Err(Error::file(format!("found no {what} among {all}; name one with {flag}")))
            }
            _ => Err(Error::file(format!("the {what} could be any of {}; name one with {flag}", list(candidates)))),
        }
    }
}
