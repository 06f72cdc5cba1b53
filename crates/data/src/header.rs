//! Finds a table's header among its first rows.

use crate::layout::{is_prose, named_text};
use crate::{Options, names};

/// How far down a header may be, in rows that are not blank.
pub(crate) const SEARCHED_ROWS: usize = 10;

pub(crate) enum Header {
    /// The row at this index names the text column.
    Named(usize),
    /// The row at this index looks like a header, with names of the user's own.
    Unnamed(usize),
    /// The data starts at this index, with no header above it.
    Missing(usize),
}

fn filled(row: &[String]) -> usize {
    row.iter().filter(|cell| !cell.trim().is_empty()).count()
}

pub(crate) fn known_names(row: &[String]) -> usize {
    row.iter().filter(|cell| names::is_known(cell)).count()
}

/// The row that names the text column.
pub(crate) fn find_named(rows: &[Vec<String>], options: &Options) -> Option<usize> {
    let named = || (0..rows.len().min(SEARCHED_ROWS)).filter(|&i| !named_text(&rows[i], options).is_empty());
    // Below a row that is as wide, one usual name is more likely a value, such as the class "feedback".
    let is_header = |&i: &usize| known_names(&rows[i]) > 1 || rows[..i].iter().all(|r| filled(r) < filled(&rows[i]));
    let wide = named().filter(|&i| filled(&rows[i]) > 1).find(is_header);
    // "Reviews" alone on a row is a title if a wider header follows, or if it is padded to the table's width.
    let alone = |&i: &usize| rows[..=i].iter().all(|row| filled(row) == 1) && (rows[i].len() == 1 || width(rows) == 1);
    wide.or_else(|| named().find(alone))
}

/// Finds the header among rows that are not blank. Rows above it are titles.
pub(crate) fn find(rows: &[Vec<String>], options: &Options) -> Header {
    if let Some(i) = find_named(rows, options) {
        return Header::Named(i);
    }
    let width = width(rows);
    let start = rows.iter().take(SEARCHED_ROWS).position(|row| filled(row) * 2 > width).unwrap_or(0);
    match rows[start..].split_first() {
        Some((first, rest)) if is_data(first, rest) => Header::Missing(start),
        _ => Header::Unnamed(start),
    }
}

/// The usual number of filled cells in a row.
fn width(rows: &[Vec<String>]) -> usize {
    let mut widths: Vec<_> = rows.iter().map(|row| filled(row)).collect();
    widths.sort_unstable();
    widths.get(widths.len() / 2).copied().unwrap_or(0)
}

/// Whether a first row is like the rows below it: it has a number, a value that recurs, or a statement.
fn is_data(first: &[String], rest: &[Vec<String>]) -> bool {
    let like_data = |(i, cell): (usize, &String)| {
        let recurs = rest.iter().any(|row| row.get(i) == Some(cell) && row != first);
        let cell = cell.trim();
        // A survey's header asks a question.
        let statement = cell.ends_with(['.', '!', '。', '！']) || (is_prose(cell) && !cell.ends_with(['?', '？', ':']));
        !cell.is_empty() && (recurs || cell.parse::<i64>().is_ok() || (statement && filled(first) == 1))
    };
    first.iter().enumerate().any(like_data) && known_names(first) < 2
}
