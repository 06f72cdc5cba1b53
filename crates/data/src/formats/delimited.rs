//! Opens CSV and TSV, finding the delimiter.

use std::cmp::Reverse;

use super::split::{NO_DELIMITER, Splitter};
use crate::columns::names;
use crate::columns::sample::is_figure;
use crate::error::Result;
use crate::input::lines::{Lines, SAMPLE};
use crate::table::header::{self, named_text};
use crate::table::{Record, Table};
use crate::{Delimiter, Format, Options};

/// From the least to the most likely to occur in prose, which is the order that breaks ties.
const DELIMITERS: [u8; 4] = [b'\t', b'|', b';', b','];

pub(crate) fn open(mut lines: Lines, format: Format, options: &Options) -> Result<Table> {
    let declared = lines.peek_filled(1)?.first().and_then(|line| declared(line));
    if declared.is_some() {
        lines.next_filled()?;
    }
    let byte = match (options.delimiter, declared) {
        (Some(Delimiter::Byte(byte)), _) | (None, Some(byte)) => byte,
        (Some(Delimiter::None), _) => NO_DELIMITER,
        (None, None) => find_delimiter(&mut lines, format, options)?,
    };
    let live = lines.live;
    let mut table = Table::with_header(Splitter::new(lines, byte, options.plain_quotes), format, live, options)?;
    table.origin.delimiter = Some(if byte == NO_DELIMITER { Delimiter::None } else { Delimiter::Byte(byte) });
    Ok(table)
}

/// Whether lines of unknown format are plainly the top of a table, and not posts that hold commas.
pub(crate) fn has_header(head: &[String]) -> bool {
    let is_header = |n: usize, line: &str, delimiter: u8| {
        let cells: Vec<_> = line.splitn(SAMPLE, char::from(delimiter)).map(str::to_owned).collect();
        let is_name = |cell: &String| !cell.starts_with(' ') && !cell.contains('!') && cell.split(' ').count() <= 4;
        cells.len() > 1
            && !names::find(&cells, names::TEXT).is_empty()
            && (header::known_names(&cells) > 1 || (n == 0 && cells.iter().all(is_name)))
    };
    head.first().is_some_and(|line| declared(line).is_some())
        || head.iter().enumerate().any(|(n, line)| DELIMITERS.iter().any(|&delimiter| is_header(n, line, delimiter)))
}

/// The delimiter of Excel's `sep=;` line.
fn declared(line: &str) -> Option<u8> {
    match line.trim_matches(['"', ' ']).as_bytes() {
        [s, e, p, b'=', delimiter] if [*s, *e, *p].eq_ignore_ascii_case(b"sep") => Some(*delimiter),
        _ => None,
    }
}

fn find_delimiter(lines: &mut Lines, format: Format, options: &Options) -> Result<u8> {
    // A pipe is read a line at a time, so that nothing below the header is waited for.
    if lines.live {
        for count in 1..=header::SEARCHED_ROWS {
            lines.peek_filled(count)?;
            if let Some(delimiter) = by_header(&trials(lines, options), options) {
                return Ok(delimiter);
            }
        }
    }
    lines.peek(SAMPLE - 1)?;
    let trials = trials(lines, options);
    let allowed = trials.iter().filter(|(delimiter, _)| format != Format::Tsv || *delimiter == b'\t');
    let by_shape = || {
        let shares = allowed.map(|(delimiter, rows)| (*delimiter, regular_rows(rows) * 100 / rows.len().max(1)));
        shares.filter(|&(_, percent)| percent > 60).min_by_key(|&(_, percent)| Reverse(percent)).map(|(best, _)| best)
    };
    // A spreadsheet writes an emptied table as delimiters alone.
    let all_blank = || trials.iter().find(|(_, rows)| rows.iter().flatten().all(|cell| cell.trim().is_empty()));
    Ok(by_header(&trials, options).or_else(by_shape).or_else(|| Some(all_blank()?.0)).unwrap_or(NO_DELIMITER))
}

type Trial = (u8, Vec<Vec<String>>);

/// The peeked lines, split at each delimiter.
fn trials(lines: &Lines, options: &Options) -> Vec<Trial> {
    let cells = |record: Result<Record>| record.map_or_else(|error| error.cells().to_vec(), |record| record.texts());
    DELIMITERS
        .iter()
        .map(|&delimiter| {
            (delimiter, Splitter::new(lines.peeked(), delimiter, options.plain_quotes).map(cells).collect())
        })
        .collect()
}

/// The delimiter under which a header names the text column and the most others.
fn by_header(trials: &[Trial], options: &Options) -> Option<u8> {
    let headers = trials.iter().filter_map(|(delimiter, rows)| {
        let header = &rows[header::find_named(rows, options)?];
        let delimiter = if header.len() == 1 { NO_DELIMITER } else { *delimiter };
        Some((delimiter, header))
    });
    let rank = |header: &[String]| (named_text(header, options).len(), header::known_names(header), header.len());
    headers.min_by_key(|(_, header)| Reverse(rank(header))).map(|(delimiter, _)| delimiter)
}

/// How many rows have the most common width above one.
fn regular_rows(rows: &[Vec<String>]) -> usize {
    // Commas that are all followed by a space are punctuation.
    let is_split = |row: &&Vec<String>| {
        let is_cell = |cell: &String| !cell.starts_with(' ') || !cell[1..].contains(' ');
        row.len() > 1 && (is_figure(&row[0]) || row.iter().skip(1).any(is_cell))
    };
    let widths: Vec<_> = rows.iter().filter(is_split).map(Vec::len).collect();
    widths.iter().map(|width| widths.iter().filter(|other| *other == width).count()).max().unwrap_or(0)
}
