//! Splits lines into CSV records.
//!
//! `csv_core` accepts any input: an open quote takes in the rows below it, up to the next quote. Each quoted cell is
//! therefore compared with its source, to turn that into an error.

use csv_core::{ReadFieldResult, ReaderBuilder, Terminator};

use crate::error::{Error, Result};
use crate::lines::{Line, Lines, MAX_ROW_BYTES, invalid_bytes};
use crate::table::Record;

/// The delimiter of a table of one column. It is never part of UTF-8.
pub(crate) const NO_DELIMITER: u8 = 0xFF;

const OPEN_QUOTE: &str = "a quote opens a cell and is not closed; close it, and write a quote within a cell as \"\"";

pub(crate) struct Splitter {
    lines: Lines,
    delimiter: u8,
    parser: csv_core::Reader,
    /// The number of cells in the last record.
    width: usize,
}

enum Split {
    Cells(Vec<String>),
    /// A cell ran over a line end, up to a quote that does not end a cell.
    StrayQuote,
    /// A cell ran to the end of the file, or past the limit of a row.
    Unclosed,
}

impl Splitter {
    pub fn new(lines: Lines, delimiter: u8) -> Self {
        let parser = ReaderBuilder::new().delimiter(delimiter).terminator(Terminator::Any(b'\n')).build();
        Self { lines, delimiter, parser, width: 0 }
    }

    fn record(&mut self) -> Result<Option<Record>> {
        let Some(first) = self.lines.next_filled()? else { return Ok(None) };
        let (line, mut more) = (first.number, Vec::new());
        let cells = match self.split(&first.text, &mut more)? {
            Split::Cells(cells) => cells,
            broken => {
                self.lines.put_back(std::mem::take(&mut more));
                let cells: Vec<_> = first.text.split(self.separator()).map(str::to_owned).collect();
                match broken {
                    // Most TSV is written without quoting, so a post may well start with a quote.
                    _ if self.delimiter == b'\t' && cells.len() == self.width => cells,
                    Split::Unclosed => return Err(Error::fatal(line, OPEN_QUOTE)),
                    _ => return Err(Error::row(line, OPEN_QUOTE, cells)),
                }
            }
        };
        self.width = cells.len();
        match [&first].into_iter().chain(&more).find_map(|line| Some((line.number, line.invalid?))) {
            Some((line, encoding)) => Err(invalid_bytes(line, encoding, cells)),
            None => Ok(Some(Record { line, cells })),
        }
    }

    fn separator(&self) -> char {
        if self.delimiter == NO_DELIMITER { '\n' } else { self.delimiter.into() }
    }

    /// Splits the record that starts with `first`. Further lines that it takes are added to `more`.
    fn split(&mut self, first: &str, more: &mut Vec<Line>) -> Result<Split> {
        self.parser.reset();
        let mut source = format!("{first}\n");
        let (mut cells, mut at, mut buffer) = (Vec::new(), 0, [0; 1024]);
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
                None => cells.push(raw.to_owned()),
            }
            if record_end {
                return Ok(Split::Cells(cells));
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
