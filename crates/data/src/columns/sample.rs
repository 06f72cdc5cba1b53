//! What a table's first rows tell about its columns.

use std::collections::HashSet;

use super::names;
use crate::dates;
use crate::error::{Error, Result, quote, quote_all};
use crate::input::lines::SAMPLE;
use crate::table::Table;

/// Whether a cell reads like a post: several words, or several Chinese characters.
pub(crate) fn is_prose(cell: &str) -> bool {
    let is_prose = cell.split_whitespace().filter(|word| word.chars().any(char::is_alphabetic)).nth(2).is_some()
        || cell.chars().filter(|c| ('\u{3400}'..='\u{9fff}').contains(c)).nth(4).is_some();
    is_prose && !cell.starts_with("{\"") && !dates::is_date(cell)
}

pub(crate) fn is_number(cell: &str) -> bool {
    let cell = cell.trim();
    cell.len() < 40 && cell.contains(|c: char| c.is_ascii_digit()) && cell.replace(',', ".").parse::<f64>().is_ok()
}

/// Whether a cell is a number or a date, and so no column's name.
pub(crate) fn is_figure(cell: &str) -> bool {
    is_number(cell) || (dates::is_date(cell) && cell.split_whitespace().count() < 6 && !is_titled_date(cell))
}

/// `Reviews for March 2025` is read as a date in a column of dates, but it is a name.
fn is_titled_date(cell: &str) -> bool {
    cell.split_whitespace().filter(|word| word.len() > 3 && word.chars().all(char::is_alphabetic)).count() > 1
}

/// Column names, with the first rows under them.
#[derive(Clone, Copy)]
pub(crate) struct Sample<'a> {
    pub columns: &'a [String],
    aliases: &'a [Vec<String>],
    rows: &'a [Vec<String>],
}

impl<'a> Sample<'a> {
    pub fn of(table: &'a Table) -> Self {
        Self { columns: &table.columns, aliases: &table.aliases, rows: &table.sample }
    }

    pub fn all(self) -> std::ops::Range<usize> {
        0..self.columns.len()
    }

    pub fn is_empty(self) -> bool {
        self.rows.is_empty()
    }

    /// Whether rows may follow that the sample does not show.
    pub fn is_partial(self) -> bool {
        self.rows.len() >= SAMPLE / 2
    }

    /// A column's cells that are not blank.
    pub fn values(self, column: usize) -> impl Iterator<Item = &'a str> {
        self.rows.iter().filter_map(move |row| row.get(column)).map(|cell| cell.trim()).filter(|cell| !cell.is_empty())
    }

    pub fn count(self, column: usize) -> usize {
        self.values(column).count()
    }

    pub fn distinct(self, column: usize) -> usize {
        self.values(column).collect::<HashSet<_>>().len()
    }

    /// The share of the rows that fill a column.
    pub fn fill(self, column: usize) -> f64 {
        self.count(column) as f64 / self.rows.len().max(1) as f64
    }

    /// The share of a column's values that are the first of their kind.
    pub fn variety(self, column: usize) -> f64 {
        self.distinct(column) as f64 / self.count(column).max(1) as f64
    }

    /// The share of a column's values that pass a test.
    pub fn share(self, column: usize, test: impl Fn(&str) -> bool) -> f64 {
        self.values(column).filter(|cell| test(cell)).count() as f64 / self.count(column).max(1) as f64
    }

    /// Whether a column repeats a few values. One value will do in a long file, which may be sorted by class.
    pub fn has_classes(self, column: usize) -> bool {
        let fewest = if self.is_partial() { 1 } else { 2 };
        (fewest..=(self.count(column) / 2).clamp(3, 50)).contains(&self.distinct(column))
    }

    /// The column that a flag names.
    pub fn given(self, given: &str, flag: &str) -> Result<usize> {
        let by_alias = self.aliases.iter().map(|row| names::find_spelled(row, given));
        let mut found = [names::find_given(self.columns, given)].into_iter().chain(by_alias);
        let found = found.find(|found| !found.is_empty() && found.iter().all(|i| self.all().contains(i)));
        match found.as_deref() {
            Some(several @ [_, _, ..]) => {
                let positions: Vec<_> = several.iter().map(|i| (i + 1).to_string()).collect();
                let (given, positions) = (quote(given), positions.join(" and "));
                Err(Error::file(format!("columns {positions} are named {given}; give {flag} the position of one")))
            }
            found => self.only(found.unwrap_or_default(), &format!("column {}", quote(given)), flag),
        }
    }

    /// The one candidate, or an error that lists the choices.
    pub fn only(self, candidates: &[usize], what: &str, flag: &str) -> Result<usize> {
        match candidates {
            [only] => Ok(*only),
            [] => Err(Error::file(format!("found no {what} among {}; name one with {flag}", quote_all(self.columns)))),
            _ => {
                let list = quote_all(candidates.iter().map(|&i| &self.columns[i]));
                Err(Error::file(format!("the {what} could be any of {list}; name one with {flag}")))
            }
        }
    }
}
