//! The crate's one error type.

use std::{fmt, io};

/// Why a file or one of its rows cannot be read. The message names the file, the line, the cause and the fix.
#[derive(Clone, Debug)]
pub struct Error {
    file: Option<String>,
    line: Option<usize>,
    /// What `line` counts.
    unit: &'static str,
    cause: Cause,
    message: String,
    /// Present if only one row is bad.
    cells: Option<Vec<String>>,
}

/// The kind of an [`Error`], for those who word the message themselves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The bytes are not valid in the encoding.
    Encoding,
    /// A quotation mark is left open.
    Quotes,
    /// A row has more or fewer cells than the table has columns.
    Cells,
    /// The JSON is not well formed.
    Json,
    /// The workbook cannot be parsed.
    Damaged,
    /// The workbook is encrypted.
    Password,
    /// The file is neither text nor a workbook.
    Unsupported,
    /// The file holds more than this many megabytes.
    TooLarge(usize),
    /// The table has more than this many rows.
    TooManyRows(usize),
    /// The table has more than this many columns.
    TooManyColumns(usize),
    /// A cell is longer than Excel allows.
    CellTooLong,
    /// Only the message tells.
    Other,
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// Whether only this row is bad, so that reading can go on.
    pub fn is_row(&self) -> bool {
        self.cells.is_some()
    }

    /// What could be read of the bad row. It may hold more or fewer cells than there are columns.
    pub fn cells(&self) -> &[String] {
        self.cells.as_deref().unwrap_or_default()
    }

    /// The line at fault, counted from 1, unless the fault is the whole file's.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    /// Its kind.
    pub fn cause(&self) -> Cause {
        self.cause
    }

    pub(crate) fn caused_by(self, cause: Cause) -> Self {
        Self { cause, ..self }
    }

    pub(crate) fn counting(self, unit: &'static str) -> Self {
        Self { unit, ..self }
    }

    pub(crate) fn file(message: impl Into<String>) -> Self {
        Self { file: None, line: None, unit: "line", cause: Cause::Other, message: message.into(), cells: None }
    }

    pub(crate) fn fatal(line: usize, message: impl Into<String>) -> Self {
        Self { line: Some(line), ..Self::file(message) }
    }

    pub(crate) fn row(line: usize, message: impl Into<String>, cells: Vec<String>) -> Self {
        Self { cells: Some(cells), ..Self::fatal(line, message) }
    }

    pub(crate) fn io(error: io::Error) -> Self {
        Self::file(format!("cannot be read: {error}"))
    }

    pub(crate) fn into_fatal(self) -> Self {
        Self { cells: None, ..self }
    }

    pub(crate) fn in_file(self, name: &str) -> Self {
        Self { file: Some(name.to_owned()), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{file}, {} {line}: ", self.unit)?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, Some(line)) => write!(f, "{} {line}: ", self.unit)?,
            (None, None) => {}
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Quotes a value for a message, cut short so that a long cell does not bury the fix.
pub(crate) fn quote(value: &str) -> String {
    match value.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}...", &value[..end]),
        None => format!("{value:?}"),
    }
}

/// Quotes each of some values, with commas between them.
pub(crate) fn quote_all<'a>(values: impl IntoIterator<Item = &'a String>) -> String {
    values.into_iter().map(|value| quote(value)).collect::<Vec<_>>().join(", ")
}
