//! Splits lines into CSV records.
//!
//! `csv_core` accepts any input: an open quote takes in the rows below it, up to the next quote. Each quoted cell is
//! therefore compared with its source, to turn that into an error.

use csv_core::{ReadFieldResult, ReaderBuilder, Terminator};

use super::quotes;
use crate::Cell;
use crate::error::{Cause, Error, Result};
use crate::input::lines::{Line, Lines, MAX_ROW_BYTES, SAMPLE, invalid_bytes};
use crate::table::Record;

/// The delimiter of a table of one column. It is never part of UTF-8.
pub(crate) const NO_DELIMITER: u8 = 0xFF;

const OPEN_QUOTE: &str = "a quote opens a cell and is not closed; close it, and write a quote within a cell as \"\"";

pub(crate) struct Splitter {
    lines: Lines,
    delimiter: u8,
    parser: csv_core::Reader,
    plain_quotes: bool,
    /// The number of cells in the last two records, of which one may be at fault.
    widths: [usize; 2],
    /// The short values of the first records, by which a row is recognised within a cell.
    seen: quotes::Seen,
    records: usize,
}

enum Split {
    Cells(Vec<String>),
    /// A cell starts with a quote, and holds another that is not doubled.
    LooseQuotes(Vec<String>),
    /// A cell ran over a line end, up to a quote that does not end a cell.
    StrayQuote,
    /// A cell ran to the end of the file, or past the limit of a row.
    Unclosed,
}

impl Splitter {
    pub fn new(lines: Lines, delimiter: u8, plain_quotes: bool) -> Self {
        let parser = ReaderBuilder::new().delimiter(delimiter).terminator(Terminator::Any(b'\n')).build();
        Self { lines, delimiter, parser, plain_quotes, widths: [0; 2], seen: quotes::Seen::default(), records: 0 }
    }

    fn record(&mut self) -> Result<Option<Record>> {
        let Some(first) = self.lines.next_filled()? else { return Ok(None) };
        let mut more = Vec::new();
        let cells = if self.plain_quotes || !first.text.contains('"') {
            first.text.split(self.separator()).map(str::to_owned).collect()
        } else {
            self.quoted_cells(&first, &mut more)?
        };
        self.widths = [self.widths[1], cells.len()];
        self.records += 1;
        if self.records <= SAMPLE {
            self.seen.add(&cells);
        }
        match [&first].into_iter().chain(&more).find_map(|line| Some((line.number, line.invalid?))) {
            Some((line, encoding)) => Err(invalid_bytes(line, encoding, cells)),
            None => Ok(Some(Record::new(first.number, cells.into_iter().map(Cell::untyped).collect()))),
        }
    }

    /// The cells of a record whose first line holds a quote. Further lines that it takes are added to `more`.
    fn quoted_cells(&mut self, first: &Line, more: &mut Vec<Line>) -> Result<Vec<String>> {
        let (separator, widths) = (self.separator(), self.widths);
        let fits = |cells: &[String]| widths.contains(&cells.len()) || widths == [0; 2];
        let split = match self.split(&first.text, more)? {
            Split::Cells(cells) if quotes::hides_rows(first, more, cells.len(), separator, &self.seen) => {
                Split::StrayQuote
            }
            Split::Cells(cells) if fits(&cells) || !first.text.contains("\\\"") => return Ok(cells),
            other => other,
        };
        let by_line = quotes::split_line(&first.text, separator);
        // Most TSV is written without quoting, so a post may well start with a quote.
        let is_whole = fits(&by_line.cells) && (by_line.closed || (separator == '\t' && widths != [0; 2]));
        let error = match split {
            Split::Cells(cells) | Split::LooseQuotes(cells) if !is_whole || !more.is_empty() => return Ok(cells),
            Split::LooseQuotes(cells) if !by_line.closed => return Ok(cells),
            _ if is_whole => None,
            Split::Unclosed => Some(Error::fatal(first.number, OPEN_QUOTE)),
            _ => Some(Error::row(first.number, OPEN_QUOTE, by_line.cells.clone())),
        };
        self.lines.put_back(std::mem::take(more));
        error.map_or(Ok(by_line.cells), |error| Err(error.caused_by(Cause::Quotes)))
    }

    fn separator(&self) -> char {
        if self.delimiter == NO_DELIMITER { '\n' } else { self.delimiter.into() }
    }

    /// Splits the record that starts with `first`. Further lines that it takes are added to `more`.
    fn split(&mut self, first: &str, more: &mut Vec<Line>) -> Result<Split> {
        self.parser.reset();
        let mut source = format!("{first}\n");
        let (mut cells, mut at, mut buffer) = (Vec::new(), 0, [0; 1024]);
        let mut loose = false;
        loop {
            // People type a space between the delimiter and the opening quote.
            let unpadded = source[at..].trim_start_matches(' ');
            let quoted = unpadded.starts_with('"');
            let start = at;
            if quoted {
                at = source.len() - unpadded.len();
            }
            let mut value = Vec::new();
            let record_end = loop {
                if at == source.len() {
                    let next = if at > MAX_ROW_BYTES { None } else { self.lines.next()? };
                    let Some(line) = next else { return Ok(Split::Unclosed) };
                    source.extend([line.text.as_str(), "\n"]);
                    more.push(line);
                }
                let (result, read, written) = self.parser.read_field(&source.as_bytes()[at..], &mut buffer);
                at += read;
                value.extend_from_slice(&buffer[..written]);
                if let ReadFieldResult::Field { record_end } = result {
                    break record_end;
                }
            };
            let raw = &source[start..at - 1];
            match quoted.then(|| unquoted(raw, &value)).flatten() {
                Some(cell) => cells.push(cell),
                None if raw.contains('\n') => return Ok(Split::StrayQuote),
                // Quotes that do not enclose the cell are part of the text, as in `"Best" is a stretch`.
                None => {
                    loose |= quoted;
                    cells.push(raw.to_owned());
                }
            }
            if record_end {
                return Ok(if loose { Split::LooseQuotes(cells) } else { Split::Cells(cells) });
            }
        }
    }
}

/// The parsed `value`, if `raw` is exactly that value in quotes, but for padding.
fn unquoted(raw: &str, value: &[u8]) -> Option<String> {
    let padding = raw.len() - raw.trim_end_matches(' ').len();
    let value = str::from_utf8(value.get(..value.len().checked_sub(padding)?)?).ok()?;
    let inner = raw.trim_matches(' ').strip_prefix('"')?.strip_suffix('"')?;
    (inner == value.replace('"', "\"\"")).then(|| value.to_owned())
}

impl Iterator for Splitter {
    type Item = Result<Record>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            match self.record().transpose()? {
                Ok(record) if record.is_blank() => {}
                other => return Some(other),
            }
        }
    }
}
