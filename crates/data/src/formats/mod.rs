//! Opens a file with the reader of its format.

pub mod delimited;
pub mod json;
mod json_lists;
mod package;
mod quotes;
mod semeval;
mod sheet;
mod split;
pub mod twitter;
mod workbook;

use std::io::BufRead;
use std::iter;

use crate::error::{Cause, Error, Result};
use crate::input::decode::{Decoder, Input};
use crate::input::lines::Lines;
use crate::table::{Record, Table};
use crate::{Cell, Format, Options, Row};

pub(crate) type Stream<T> = Box<dyn Iterator<Item = Result<T>> + Send>;

pub(crate) enum Opened {
    /// Cells whose meaning is yet to be decided.
    Table(Box<Table>),
    /// Rows of a format that says itself what each part is.
    Rows { columns: Vec<String>, rows: Stream<Row> },
}

impl Opened {
    fn rows(columns: Vec<String>, mut next: impl FnMut() -> Result<Option<Row>> + Send + 'static) -> Self {
        Self::Rows { columns, rows: Box::new(iter::from_fn(move || next().transpose())) }
    }
}

/// How the bytes arrive, and who reads them.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Setting {
    /// A file, for which each plain line is owed one result.
    File,
    /// A pipe or a terminal, where looking ahead holds back results.
    Pipe,
    /// A file whose reading is shown to its user. Plain lines may then be a table with unknown names.
    Shown,
}

pub(crate) fn open(mut input: Input, extension: Option<Format>, setting: Setting, options: &Options) -> Result<Opened> {
    let start: Vec<u8> = input.fill_buf().map_err(Error::io)?.iter().copied().take(512).collect();
    let workbook = Format::is_workbook(&start);
    if options.input_format.map_or(workbook, |format| format == Format::Xlsx) {
        return Ok(Opened::Table(workbook::open(input, options)?.into()));
    }
    let mut decoder = Decoder::new(input, options.encoding.as_deref())?;
    // Only once it has seen the first bytes does the decoder know of a byte-order mark.
    decoder.fill().map_err(Error::io)?;
    if !decoder.encoding().starts_with("UTF-16") {
        Format::check_text(&start)?;
    }
    // Training waits for the whole input anyway.
    let mut lines = Lines::new(decoder, setting == Setting::Pipe && !options.labelled);
    let format = options.input_format.map_or_else(|| Format::sniff(&mut lines, extension, options), Ok)?;
    if format != Format::Json && format != Format::Xlsx && !options.sheets.is_empty() {
        return Err(Error::file("only a workbook has sheets; leave out --sheet"));
    }
    let table = match format {
        Format::Semeval => return semeval::open(lines, options),
        Format::Twitter => return twitter::open(lines, options),
        Format::Xlsx if lines.peek(0)?.is_none() => plain_lines(lines),
        Format::Xlsx => {
            let message = "this is not an Excel workbook; name its format with --input-format";
            return Err(Error::file(message).caused_by(Cause::Unsupported));
        }
        Format::Json => json::open(lines, options)?,
        Format::Lines if setting != Setting::Shown => plain_lines(lines),
        Format::Csv | Format::Tsv | Format::Lines => delimited::open(lines, format, options)?,
    };
    Ok(Opened::Table(table.into()))
}

fn plain_lines(mut lines: Lines) -> Table {
    let records = iter::from_fn(move || lines.next().transpose()).map(|line| {
        let line = line?;
        line.check()?;
        Ok(Record::new(line.number, vec![Cell::untyped(line.text)]))
    });
    Table::new(Format::Lines, vec!["text".into()], Box::new(records))
}
