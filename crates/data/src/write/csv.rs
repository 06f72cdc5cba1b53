//! Writes CSV that a spreadsheet can open safely.

use std::borrow::Cow;
use std::io::{self, Write};

use csv::{ErrorKind, Terminator, WriterBuilder};

/// Without it before the first row, Excel reads UTF-8 in the system's old encoding.
pub const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A dialect of CSV.
#[derive(Clone, Copy)]
pub struct Csv {
    /// What stands between cells.
    pub delimiter: u8,
    /// Whether a row ends as on Windows.
    pub crlf: bool,
}

impl Csv {
    /// Starts writing rows, which may differ in length.
    pub fn writer<W: Write>(self, out: W) -> CsvWriter<W> {
        let terminator = if self.crlf { Terminator::CRLF } else { Terminator::Any(b'\n') };
        CsvWriter(WriterBuilder::new().delimiter(self.delimiter).terminator(terminator).flexible(true).from_writer(out))
    }
}

/// Writes rows in which no cell is a formula.
pub struct CsvWriter<W: Write>(csv::Writer<W>);

impl<W: Write> CsvWriter<W> {
    /// Writes one row.
    pub fn write(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) -> io::Result<()> {
        let written = cells.into_iter().try_for_each(|cell| self.0.write_field(inert(cell.as_ref()).as_bytes()));
        written.and_then(|()| self.0.write_record(None::<&[u8]>)).map_err(|error| match error.into_kind() {
            // Its kind tells a closed pipe from a full disk.
            ErrorKind::Io(error) => error,
            other => io::Error::other(format!("{other:?}")),
        })
    }

    /// Passes on the rows so far.
    pub fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// A spreadsheet runs a cell that starts with one of these as a formula, unless an apostrophe comes first.
fn inert(cell: &str) -> Cow<'_, str> {
    let formula =
        cell.starts_with(['\t', '\r']) || cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    // `+84901234567` is guarded too: as a number it would lose its sign.
    let negative = || cell.starts_with('-') && cell.replace(',', ".").parse::<f64>().is_ok_and(f64::is_finite);
    if formula && !negative() { format!("'{cell}").into() } else { cell.into() }
}
