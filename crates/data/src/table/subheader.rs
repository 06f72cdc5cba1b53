//! Headers of several rows, as survey tools write them.
//!
//! Qualtrics has a row of codes, one of questions and one of `{"ImportId": ...}`. SurveyMonkey has the questions, and
//! below them the parts of each, or "Response". Others repeat the names in a second language.

use super::header::{figure_columns, known_names, stands_out};
use crate::columns::names::{self, fold};
use crate::columns::sample::is_figure;

fn is_import_ids(row: &[String]) -> bool {
    row.first().is_some_and(|cell| cell.starts_with("{\"ImportId\"") || cell.starts_with("{'ImportId'"))
}

fn is_placeholder(cell: &str) -> bool {
    matches!(cell.trim(), "Response" | "Open-Ended Response")
}

/// How many rows after the first, which is a header, belong to it.
pub(crate) fn count(rows: &[Vec<String>]) -> usize {
    let [header, second, data @ ..] = rows else { return 0 };
    if data.first().is_some_and(|third| is_import_ids(third)) {
        return 2;
    }
    if second.iter().any(|cell| is_figure(cell)) || header.iter().any(|cell| is_figure(cell)) || header.len() < 2 {
        return 0;
    }
    let is_blank = |row: &[String], column: usize| row.get(column).is_none_or(|cell| cell.trim().is_empty());
    let echoes = header.iter().zip(second).filter(|(a, b)| a.len() < 64 && !a.trim().is_empty() && fold(a) == fold(b));
    let echoes = echoes.count();
    let has_parts = || {
        let mut figures = figure_columns(data).peekable();
        let names_a_gap = (0..header.len()).any(|column| is_blank(header, column) && !is_blank(second, column));
        names_a_gap && figures.peek().is_some_and(|&column| is_blank(second, column))
    };
    // A rule of dashes, or units such as `$`.
    let is_marks = !second.iter().any(|cell| cell.contains(char::is_alphanumeric));
    usize::from(
        is_import_ids(second)
            || echoes > 1
            || (is_blank(second, 0) && (second.iter().any(|cell| is_placeholder(cell)) || has_parts()))
            || ((is_marks || echoes == 1 || (known_names(second) > 1 && known_names(header) > 1))
                && stands_out(&rows[1..])),
    )
}

/// One name for each column of a header's rows.
pub(crate) fn names(rows: &[Vec<String>]) -> Vec<String> {
    let cell = |row: usize, column: usize| rows.get(row).and_then(|row| row.get(column)).map_or("", |it| it.trim());
    let mut question = "";
    let name = |column: usize| {
        let (top, below) = (cell(0, column), cell(1, column));
        if !top.is_empty() {
            question = top;
        }
        let has_parts = top.is_empty() || (column + 1 < rows[0].len() && cell(0, column + 1).is_empty());
        if below.is_empty() || is_placeholder(below) || is_import_ids(&rows[1]) {
            top.to_owned()
        } else if has_parts && !question.is_empty() {
            format!("{question} - {below}")
        } else if names::is_known(top) || fold(top) == fold(below) {
            top.to_owned()
        } else {
            below.to_owned()
        }
    };
    (0..rows[0].len()).map(name).collect()
}
