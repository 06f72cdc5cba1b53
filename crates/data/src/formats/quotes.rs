//! Quotes as careless programs write them: left open, not doubled, or escaped by a backslash.

use std::collections::HashSet;

use crate::input::lines::Line;

/// A line, split without regard to those below it.
pub(crate) struct SplitLine {
    pub cells: Vec<String>,
    /// Whether every cell that starts with a quote ends with one.
    pub closed: bool,
}

/// Splits a line whose quoted cells may hold bare or escaped quotes.
pub(crate) fn split_line(line: &str, separator: char) -> SplitLine {
    let (mut cells, mut closed, mut rest) = (Vec::new(), true, Some(line));
    while let Some(text) = rest {
        // Once one search has run to the line's end, the others would too.
        let opened = text.trim_start_matches(' ').strip_prefix('"').filter(|_| closed);
        if let Some((inner, after)) = opened.and_then(|inner| close(inner, separator)) {
            cells.push(unquote(inner));
            rest = after.strip_prefix(separator);
        } else {
            closed &= opened.is_none();
            let (cell, after) = text.split_once(separator).unzip();
            cells.push(cell.unwrap_or(text).to_owned());
            rest = after;
        }
    }
    SplitLine { cells, closed }
}

/// What stands before and after the quote that ends a cell. A comma with a space after it is punctuation.
fn close(text: &str, separator: char) -> Option<(&str, &str)> {
    let ends_cell = |after: &str| match after.strip_prefix(separator) {
        Some(next) => !next.starts_with(' ') || next.trim_start().starts_with('"'),
        None => after.trim_start().is_empty(),
    };
    let mut quotes = text.match_indices('"').map(|(at, _)| (&text[..at], &text[at + 1..]));
    quotes.find(|(inner, after)| (inner.len() - inner.trim_end_matches('\\').len()) % 2 == 0 && ends_cell(after))
}

fn unquote(inner: &str) -> String {
    let quoted_word = |(first, rest): (&str, &str)| {
        first.ends_with(|c: char| c.is_ascii_alphabetic()) && rest.starts_with(' ') && rest.contains(" \"")
    };
    if inner.contains("\\\"") {
        inner.split("\\\\").map(|part| part.replace("\\\"", "\"")).collect::<Vec<_>>().join("\\")
    } else if inner.split_once('"').is_some_and(quoted_word) {
        // In `"Best" is "a stretch"`, the outer quotes belong to the words.
        format!("\"{inner}\"")
    } else if inner.split("\"\"").all(|part| !part.contains('"')) {
        inner.replace("\"\"", "\"")
    } else {
        inner.to_owned()
    }
}

/// The short values that each column has held.
#[derive(Default)]
pub(crate) struct Seen(HashSet<(usize, String)>);

impl Seen {
    pub fn add(&mut self, cells: &[String]) {
        self.0.extend(cells.iter().enumerate().filter(|(_, cell)| is_short(cell)).map(|(i, cell)| (i, cell.clone())));
    }
}

fn is_short(cell: &str) -> bool {
    (1..=40).contains(&cell.len())
}

/// Whether a record of several lines is really several rows, of which one opens a quote and a later one ends in `12"`.
///
/// That is valid CSV, so it takes evidence: every line has a cell for each column, and some other column has a date, a
/// number or a known value in all of them.
pub(crate) fn hides_rows(first: &Line, more: &[Line], width: usize, separator: char, seen: &Seen) -> bool {
    if more.is_empty() || width < 2 {
        return false;
    }
    let lines = [first].into_iter().chain(more).filter(|line| !line.is_blank());
    let rows: Vec<_> = lines.map(|line| split_line(&line.text, separator).cells).collect();
    let Some(open) = rows[0].iter().position(|cell| cell.starts_with('"')) else { return false };
    if rows.iter().any(|row| row.len() < width) {
        return false;
    }
    // The posts may hold delimiters of their own, so the columns after theirs are counted from the end.
    let cells = |column: usize| {
        rows.iter().map(move |row| row[if column < open { column } else { row.len() + column - width }].as_str())
    };
    let is_code = |cell: &str| is_short(cell) && !cell.starts_with(' ') && cell.contains(|c: char| c.is_ascii_digit());
    let shape = |cell: &str| cell.replace(|c: char| c.is_ascii_digit(), "");
    let is_known = |column: usize, cell: &str| {
        is_short(cell)
            && !cell.starts_with(' ')
            && (seen.0.contains(&(column, cell.to_owned()))
                || cells(column).take(50).filter(|c| *c == cell).count() > 1)
    };
    let is_evidence = |column: usize| {
        let pattern = cells(column).next().map(shape);
        let known = cells(column).filter(|cell| is_known(column, cell)).count();
        cells(column).all(|cell| is_code(cell) && Some(shape(cell)) == pattern) || 3 * known >= 2 * rows.len()
    };
    let all_fit = rows.iter().all(|row| row.len() == width);
    (separator == '\t' && all_fit) || (0..width).filter(|&column| column != open).any(is_evidence)
}
