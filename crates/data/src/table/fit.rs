//! Checks that a record has a cell for each column.

use super::{Record, Table};
use crate::Cell;
use crate::error::{Cause, Error, Result};

/// Tells whether a record's text may have been split, cut or shifted by a delimiter or a line break.
pub(crate) struct Fit {
    /// `None` in a format whose cells cannot slip.
    width: Option<usize>,
    /// The lengths to which rows may be padded with empty cells: the header's and the first row's.
    padded: [Option<usize>; 2],
    text: usize,
}

impl Fit {
    pub fn new(table: &Table, text: usize) -> Self {
        let padded = [table.aliases.first(), table.sample.first()].map(|row| row.map(Vec::len));
        Self { width: table.origin.delimiter.map(|_| table.columns.len()), padded, text }
    }

    pub fn check(&self, record: &Record) -> Result<()> {
        let (Some(width), found) = (self.width, record.cells.len()) else { return Ok(()) };
        let fits = match record.cells.get(width..) {
            Some([]) => true,
            Some(extra) => self.padded.contains(&Some(found)) && extra.iter().all(Cell::is_blank),
            // Some programs leave out empty cells at the end. A delimiter after the text shows that it is whole.
            None => found > self.text + 1,
        };
        if fits {
            return Ok(());
        }
        let message = format!(
            "the row has cells for {found} columns, not {width}; give every column a cell, and put \
             double quotes around text that holds a delimiter or a line break"
        );
        Err(Error::row(record.line, message, record.texts()).caused_by(Cause::Cells))
    }
}
