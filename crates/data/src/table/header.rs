//! Finds a table's header among its first rows.

use std::ops::Range;

use super::subheader;
use crate::columns::names;
use crate::columns::sample::{is_figure, is_prose};
use crate::error::{Error, Result};
use crate::{Format, Options};

/// How far down a header may be, in rows that are not blank.
pub(crate) const SEARCHED_ROWS: usize = 30;

fn filled(row: &[String]) -> usize {
    row.iter().filter(|cell| !cell.trim().is_empty()).count()
}

pub(crate) fn known_names(row: &[String]) -> usize {
    row.iter().filter(|cell| names::is_known(cell)).count()
}

/// The cells that spell the flag's name, or else those with the most usual name for text.
pub(crate) fn named_text(row: &[String], options: &Options) -> Vec<usize> {
    match options.text_column.as_ref().filter(|given| given.parse::<usize>().is_err()) {
        Some(given) => names::find_spelled(row, given),
        None => names::find(row, names::TEXT),
    }
}

/// The row that names the text column.
pub(crate) fn find_named(rows: &[Vec<String>], options: &Options) -> Option<usize> {
    let is_named = |&i: &usize| !named_text(&rows[i], options).is_empty();
    let is_second_row = |&i: &usize| i > 0 && subheader::count(&rows[i - 1..]) > 0;
    let named = || (0..rows.len().min(SEARCHED_ROWS)).filter(is_named).map(|i| i - usize::from(is_second_row(&i)));
    // Below a row that is as wide, one usual name is more likely a value, such as the class "feedback".
    let is_header = |&i: &usize| known_names(&rows[i]) > 1 || rows[..i].iter().all(|r| filled(r) < filled(&rows[i]));
    let wide = named().filter(|&i| filled(&rows[i]) > 1 && !is_title(&rows[i..])).find(is_header);
    // "Reviews" alone on a row is a title if a wider header follows, or if it is padded to the table's width.
    let alone = |&i: &usize| rows[..=i].iter().all(|row| filled(row) == 1) && (rows[i].len() == 1 || width(rows) == 1);
    wide.or_else(|| named().find(alone))
}

/// The header's rows among those that are not blank; empty if there is none. Rows before them are titles.
pub(crate) fn find(rows: &[Vec<String>], lines: &[usize], format: Format, options: &Options) -> Result<Range<usize>> {
    let start = match (options.header, find_named(rows, options)) {
        (Some(0), _) => return Ok(0..0),
        (Some(given), _) => lines.iter().position(|&line| line == given).ok_or_else(|| {
            Error::file(format!("no row starts at line {given} near the top; give --header a row with names, or 0"))
        })?,
        (None, Some(named)) => named,
        (None, None) => {
            let (width, searched) = (width(rows), rows.len().min(SEARCHED_ROWS));
            let start = (0..searched).find(|&i| filled(&rows[i]) * 2 > width && !is_title(&rows[i..])).unwrap_or(0);
            // Among plain lines, an unknown name cannot be told from a short post.
            if is_data(&rows[start..]) || (format == Format::Lines && width == 1) {
                // Without a header, nothing shows that a short first row is a title, unless it is one cell of many.
                let start = rows[..start].iter().take_while(|row| filled(row) == 1 && width > 2).count();
                return Ok(start..start);
            }
            start
        }
    };
    Ok(start..start + 1 + subheader::count(&rows[start..]))
}

fn median(values: impl Iterator<Item = usize>) -> usize {
    let mut values: Vec<_> = values.collect();
    values.sort_unstable();
    values.get(values.len() / 2).copied().unwrap_or(0)
}

/// The usual number of filled cells in a row.
fn width(rows: &[Vec<String>]) -> usize {
    median(rows.iter().map(|row| filled(row)))
}

/// The usual number of cells in a row.
pub(crate) fn usual_length(rows: &[Vec<String>]) -> usize {
    median(rows.iter().map(Vec::len))
}

/// Whether the first row stands above a row that is more like a header.
fn is_title(rows: &[Vec<String>]) -> bool {
    let [first, second, _, ..] = rows else { return false };
    let is_wider = filled(second) > filled(first) && filled(second) >= width(&rows[2..]);
    let is_likelier = match known_names(first) {
        0 => is_wider || first.iter().any(|cell| is_figure(cell)),
        known => is_wider && known_names(second) >= known,
    };
    is_likelier
        && subheader::count(rows) == 0
        && !is_data(&rows[1..])
        && (stands_out(&rows[1..]) || known_names(second) > 0)
}

/// The columns in which nearly all values are numbers or dates.
pub(crate) fn figure_columns(rows: &[Vec<String>]) -> impl Iterator<Item = usize> {
    (0..usual_length(rows)).filter(|&column| {
        let values = rows.iter().take(SEARCHED_ROWS).filter_map(|row| row.get(column));
        let (figures, others): (Vec<_>, Vec<_>) =
            values.filter(|cell| !cell.trim().is_empty()).partition(|cell| is_figure(cell));
        !figures.is_empty() && figures.len() >= 3 * others.len()
    })
}

/// Whether the first row has words where the rows below it have figures, and no figure there.
pub(crate) fn stands_out(rows: &[Vec<String>]) -> bool {
    let above = figure_columns(&rows[1..]).filter_map(|column| rows[0].get(column));
    let above: Vec<_> = above.filter(|cell| !cell.trim().is_empty()).collect();
    !above.is_empty() && !above.iter().any(|cell| is_figure(cell))
}

/// Whether the first row is like those below it: it has a figure, a value that recurs, or a statement.
fn is_data(rows: &[Vec<String>]) -> bool {
    let (first, rest) = (&rows[0], &rows[1 + subheader::count(rows)..]);
    let recurs = |(i, cell): (usize, &String)| {
        !cell.trim().is_empty() && rest.iter().any(|row| row.get(i) == Some(cell) && row != first)
    };
    // A survey's header asks a question.
    let is_statement = |cell: &str| {
        let is_long = is_prose(cell) && (filled(first) == 1 || cell.split_whitespace().count() > 5);
        cell.ends_with(['.', '!', '。', '！']) || (is_long && !cell.ends_with(['?', '？', ':']))
    };
    let has_statement = || first.iter().any(|cell| is_statement(cell.trim()) && !names::hints_at_text(cell));
    known_names(first) < 2
        && (first.iter().enumerate().any(recurs)
            || (!stands_out(rows)
                && (first.iter().any(|cell| is_figure(cell)) || (known_names(first) == 0 && has_statement()))))
}
