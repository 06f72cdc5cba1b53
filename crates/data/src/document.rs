//! A whole file in memory, for a user who sees how it was read and can change that.

use std::io::Cursor;
use std::path::Path;

use crate::columns::sample::Sample;
use crate::columns::{breakdown, text};
use crate::error::{Cause, Error, Result};
use crate::formats::{self, Opened, Setting};
use crate::table::fit::Fit;
use crate::table::{MAX_COLUMNS, Origin, Record, Table, check_width};
use crate::{Cell, Format, Options};

const MAX_ROWS: usize = 500_000;

/// Every row of a file, with a proposal of what its columns mean.
pub struct Document {
    /// One name for each column; empty where the file has none.
    pub columns: Vec<String>,
    /// The rows that are not blank. One at fault holds what could be read of it.
    pub records: Vec<Record>,
    /// Where in the file the table is.
    pub origin: Origin,
    /// What a [`Reader`](crate::Reader) would take, or the likeliest of the choices that it would refuse.
    pub proposal: Proposal,
    /// For each way in which rows are at fault: the first such row's error, and how many there are.
    pub faults: Vec<(Error, usize)>,
}

/// The columns that seem to hold each part of a row.
#[derive(Clone, Debug, PartialEq)]
pub struct Proposal {
    /// The text.
    pub text: usize,
    /// What is read before it.
    pub titles: Vec<usize>,
    /// Every column that a user may want judged, in the file's order: those above, and others of free text.
    pub free_texts: Vec<usize>,
    /// The date.
    pub date: Option<usize>,
    /// The group.
    pub group: Option<usize>,
}

impl Document {
    /// Reads a file's bytes. Of its name, only the extension counts.
    pub fn read(bytes: Vec<u8>, name: &str, options: &Options) -> Result<Self, Error> {
        let extension = Format::from_extension(Path::new(name));
        let table = match formats::open(Box::new(Cursor::new(bytes)), extension, Setting::Shown, options)? {
            Opened::Table(table) => *table,
            Opened::Rows { columns, rows } => {
                let record = |row: crate::Row| Record::new(row.line, row.cells.into_iter().map(Cell::text).collect());
                Table::new(Format::Lines, columns, Box::new(rows.map(move |row| row.map(record))))
            }
        };
        check_width(table.columns.len(), MAX_COLUMNS)?;
        let proposal = propose(&table, options)?;
        let fit = Fit::new(&table, proposal.text);
        let Table { mut columns, records, origin, .. } = table;
        if origin.header.is_empty() && !origin.top.is_empty() {
            columns.iter_mut().for_each(String::clear);
        }
        let mut document = Self { columns, records: Vec::new(), origin, proposal, faults: Vec::new() };
        for record in records {
            let mut record = match record {
                Ok(record) => {
                    fit.check(&record).unwrap_or_else(|error| document.count_fault(error));
                    record
                }
                Err(error) => document.salvage(error)?,
            };
            document.columns.append(&mut record.new_columns);
            record.cells.truncate(record.cells.iter().rposition(|cell| !cell.text.is_empty()).map_or(0, |at| at + 1));
            record.cells.shrink_to_fit();
            check_width(record.cells.len(), MAX_COLUMNS)?;
            if document.records.len() == MAX_ROWS {
                let message = format!("there are more than {MAX_ROWS} rows; split the file");
                return Err(Error::file(message).caused_by(Cause::TooManyRows(MAX_ROWS)));
            }
            document.records.push(record);
        }
        let widest = document.records.iter().map(|record| record.cells.len()).max().unwrap_or(0);
        document.columns.resize(widest.max(document.columns.len()), String::new());
        Ok(document)
    }

    /// A column's text in every row.
    pub fn column(&self, column: usize) -> Vec<&str> {
        self.records.iter().map(|record| record.text(column)).collect()
    }

    /// What could be read of a bad row. Wrong bytes and broken JSON leave nothing, and refuse the file.
    fn salvage(&mut self, error: Error) -> Result<Record> {
        if !error.is_row() || error.cause() != Cause::Quotes {
            return Err(error);
        }
        let record = Record::new(error.line().unwrap_or(0), error.cells().iter().cloned().map(Cell::untyped).collect());
        self.count_fault(error);
        Ok(record)
    }

    fn count_fault(&mut self, error: Error) {
        match self.faults.iter_mut().find(|(first, _)| first.cause() == error.cause()) {
            Some((_, count)) => *count += 1,
            None => self.faults.push((error, 1)),
        }
    }
}

fn propose(table: &Table, options: &Options) -> Result<Proposal> {
    let sample = Sample::of(table);
    let text::Texts { candidates, titles } = text::find(sample, table.origin.format, options)?;
    let text = candidates.first().copied().unwrap_or(0);
    let mut taken = [&[text], &titles[..]].concat();
    let date = breakdown::date(sample, &taken);
    taken.extend(date);
    let group = breakdown::group(sample, &taken);
    let mut free_texts = [vec![text], titles.clone(), candidates, text::prose_columns(sample)].concat();
    free_texts.retain(|&column| Some(column) != group);
    free_texts.sort_unstable();
    free_texts.dedup();
    Ok(Proposal { text, titles, free_texts, date, group })
}
