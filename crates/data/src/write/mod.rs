//! Writes a user's table out again, with results beside it. No text becomes a formula.

mod csv;
mod terminal;
mod typed;
mod xlsx;

pub use self::csv::{BYTE_ORDER_MARK, Csv, CsvWriter};
pub use terminal::printable;

use crate::error::Result;
use crate::{Cell, Delimiter, Document, Error, Kind};

/// Results to write beside a document's own columns.
pub struct Added {
    /// The names of their columns.
    pub names: Vec<String>,
    /// The distinct rows of results. One may end early.
    pub rows: Vec<Vec<Cell>>,
    /// For each record, its place in `rows`.
    pub of_record: Vec<usize>,
}

/// A small table for a sheet of its own. Its first row is the header.
pub struct Sheet {
    /// The name on its tab.
    pub name: String,
    /// Each may have any length.
    pub rows: Vec<Vec<Cell>>,
}

impl Document {
    /// Every record with its line, each as wide as the header.
    fn rows_with<'a>(&'a self, added: &'a Added) -> impl Iterator<Item = (usize, Vec<&'a Cell>)> {
        static MISSING: Cell = Cell { text: String::new(), kind: Kind::Missing };
        let padded = |cells: &'a [Cell], width| cells.iter().chain(std::iter::repeat(&MISSING)).take(width);
        self.records.iter().enumerate().map(move |(index, record)| {
            let results = added.of_record.get(index).and_then(|&at| added.rows.get(at)).map_or(&[][..], Vec::as_slice);
            (record.line, padded(&record.cells, self.columns.len()).chain(padded(results, added.names.len())).collect())
        })
    }

    /// UTF-8 for Excel. With semicolons come decimal commas, as in the regions whose Excel writes them.
    pub fn to_csv(&self, added: &Added) -> Result<Vec<u8>, Error> {
        let semicolons = self.origin.delimiter == Some(Delimiter::Byte(b';'));
        let csv = Csv { delimiter: if semicolons { b';' } else { b',' }, crlf: true };
        let mut bytes = BYTE_ORDER_MARK.to_vec();
        let mut writer = csv.writer(&mut bytes);
        writer.write(self.columns.iter().chain(&added.names)).map_err(Error::io)?;
        for (_, cells) in self.rows_with(added) {
            let texts = cells.iter().map(|cell| match cell.kind {
                Kind::Number { format: None, .. } if semicolons => cell.text.replace('.', ",").into(),
                _ => cell.in_full(),
            });
            writer.write(texts).map_err(Error::io)?;
        }
        writer.flush().map_err(Error::io)?;
        drop(writer);
        Ok(bytes)
    }

    /// A workbook, with a second sheet if one is given. Fails on a cell that is longer than Excel allows.
    pub fn to_xlsx(&self, added: &Added, second: Option<&Sheet>) -> Result<Vec<u8>, Error> {
        let names: Vec<_> = self.columns.iter().chain(&added.names).map(Cell::text).collect();
        let header = (self.origin.header.first().copied().unwrap_or(1), names.iter().collect());
        let decimal_mark = if self.origin.delimiter == Some(Delimiter::Byte(b';')) { ',' } else { '.' };
        xlsx::write([header].into_iter().chain(self.rows_with(added)), second, decimal_mark)
    }
}
