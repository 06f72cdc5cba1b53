//! Writes a workbook row by row, so that only its packed bytes are held.

use std::collections::HashMap;
use std::io::{self, Write};
use std::sync::mpsc;

use rust_xlsxwriter::{CellError, Format, Url, Workbook, Worksheet, XlsxError};

use super::{Sheet, typed};
use crate::error::{Cause, Error, Result};
use crate::{Cell, Kind};

/// Excel reports a sheet with more links as damaged.
const MAX_LINKS: usize = 65_530;
const ERRORS: [CellError; 7] = [
    CellError::NA,
    CellError::Div0,
    CellError::Name,
    CellError::Null,
    CellError::Num,
    CellError::Ref,
    CellError::Value,
];

/// Hands over what is written, since the library keeps its writer.
struct Chunks(mpsc::Sender<Vec<u8>>);

impl Write for Chunks {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.send(bytes.to_vec()).map(|()| bytes.len()).map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A row, with its line in the user's file for messages.
type Line<'a> = (usize, Vec<&'a Cell>);

fn failed(error: XlsxError) -> Error {
    Error::file(format!("the workbook cannot be written: {error}"))
}

pub(super) fn write<'a>(
    rows: impl Iterator<Item = Line<'a>>,
    second: Option<&Sheet>,
    decimal_mark: char,
) -> Result<Vec<u8>> {
    let (sender, chunks) = mpsc::channel();
    let mut workbook = Workbook::new();
    workbook.set_zip_compression_level(3).save_to_writer_start(Chunks(sender)).map_err(failed)?;
    fill(workbook.add_worksheet_with_low_memory_streaming().map_err(failed)?, rows, decimal_mark)?;
    if let Some(Sheet { name, rows }) = second {
        let sheet = workbook.add_worksheet_with_low_memory_streaming().and_then(|sheet| sheet.set_name(name));
        fill(sheet.map_err(failed)?, (1..).zip(rows.iter().map(|row| row.iter().collect())), decimal_mark)?;
    }
    workbook.save_to_writer_finish().map_err(failed)?;
    Ok(chunks.try_iter().flatten().collect())
}

/// The first row is the header.
fn fill<'a>(sheet: &mut Worksheet, mut rows: impl Iterator<Item = Line<'a>>, decimal_mark: char) -> Result<()> {
    let top: Vec<_> = rows.by_ref().take(100).collect();
    for column in 0..top.iter().map(|(_, cells)| cells.len()).max().unwrap_or(0) {
        let cells = top.iter().filter_map(|(_, cells)| cells.get(column));
        let longest = cells.map(|cell| cell.text.chars().take(56).count()).max().unwrap_or(0);
        sheet.set_column_width(column as u16, 4 + longest.max(6) as u32).map_err(failed)?;
    }
    sheet.set_freeze_panes(1, 0).map_err(failed)?;
    let mut cells = Cells { sheet, formats: HashMap::new(), links: 0, decimal_mark };
    for (row, (line, values)) in (0..).zip(top.into_iter().chain(rows)) {
        (0..).zip(values).try_for_each(|(column, cell)| cells.write(row, column, cell)).map_err(
            |error| match error {
                XlsxError::MaxStringLengthExceeded => {
                    Error::fatal(line, "a cell is longer than Excel allows; write CSV").caused_by(Cause::CellTooLong)
                }
                other => failed(other),
            },
        )?;
    }
    Ok(())
}

struct Cells<'a> {
    sheet: &'a mut Worksheet,
    formats: HashMap<String, Format>,
    links: usize,
    decimal_mark: char,
}

impl Cells<'_> {
    fn write(&mut self, row: u32, column: u16, cell: &Cell) -> Result<(), XlsxError> {
        let text = cell.text.as_str();
        match &cell.kind {
            _ if text.is_empty() => return Ok(()),
            _ if row == 0 => {
                return self.sheet.write_with_format(row, column, text, &Format::new().set_bold()).map(drop);
            }
            Kind::Number { value, format } => return self.number(row, column, *value, format.as_deref()),
            Kind::Boolean(value) => return self.sheet.write_boolean(row, column, *value).map(drop),
            Kind::Untyped => {
                if let Some((value, format)) = typed::number(text, self.decimal_mark) {
                    return self.number(row, column, value, format.as_deref());
                }
            }
            Kind::Error => {
                if let Some(error) = ERRORS.into_iter().find(|error| error.to_string() == text) {
                    return self.sheet.write_error(row, column, error).map(drop);
                }
            }
            Kind::Link(address) => {
                // Other schemes can start programs. A link that Excel cannot hold is written as text below.
                let is_safe = ["http://", "https://", "mailto:"].iter().any(|scheme| address.starts_with(scheme));
                let url = Url::new(address.as_ref()).set_text(text);
                if is_safe && self.links < MAX_LINKS && self.sheet.write_url(row, column, url).is_ok() {
                    self.links += 1;
                    return Ok(());
                }
            }
            Kind::Missing | Kind::Text | Kind::Json => {}
        }
        self.sheet.write_string(row, column, cell.in_full()).map(drop)
    }

    fn number(&mut self, row: u32, column: u16, value: f64, code: Option<&str>) -> Result<(), XlsxError> {
        let Some(code) = code else { return self.sheet.write_number(row, column, value).map(drop) };
        let format = self.formats.entry(code.into()).or_insert_with(|| Format::new().set_num_format(code));
        self.sheet.write_number_with_format(row, column, value, format).map(drop)
    }
}
