//! Reads a workbook's sheet as a table.

use std::io::{Cursor, Read};

use calamine::{Data, Range, Reader, SheetVisible};

use crate::decode::Input;
use crate::error::{Error, Result};
use crate::lines::SAMPLE;
use crate::reader::Source;
use crate::table::{self, Record};
use crate::{Options, header};

/// Opens the first visible sheet that names a text column, or else the longest, so that a cover sheet is passed over.
pub(crate) fn open(mut input: Input, options: &Options) -> Result<Source> {
    let unreadable = |error| Error::file(format!("not a readable workbook ({error}); save it again as XLSX or CSV"));
    let mut bytes = Vec::new();
    input.read_to_end(&mut bytes).map_err(Error::io)?;
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes.as_slice())).map_err(unreadable)?;
    let mut chosen = Vec::new();
    for sheet in workbook.sheets_metadata().to_vec() {
        if sheet.visible != SheetVisible::Visible {
            continue;
        }
        let records = records(&workbook.worksheet_range(&sheet.name).map_err(unreadable)?);
        let head: Vec<_> = records.iter().take(SAMPLE).map(|record| record.cells.clone()).collect();
        if header::find_named(&head, options).is_some_and(|header| header + 1 < head.len()) {
            chosen = records;
            break;
        }
        if records.len() > chosen.len() {
            chosen = records;
        }
    }
    table::open(chosen.into_iter().map(Ok), false, options)
}

fn records(sheet: &Range<Data>) -> Vec<Record> {
    let first = sheet.start().map_or(0, |(row, _)| row as usize) + 1;
    let records = sheet.rows().zip(first..).map(|(row, line)| Record { line, cells: row.iter().map(cell).collect() });
    records.filter(|record| !record.is_blank()).collect()
}

fn cell(data: &Data) -> String {
    match data {
        // A date is stored as a count of days, which would mean nothing in CSV output.
        Data::DateTime(time) if time.is_datetime() => match time.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, _) => format!("{year:04}-{month:02}-{day:02}"),
            (year, month, day, h, m, s, _) => format!("{year:04}-{month:02}-{day:02} {h:02}:{m:02}:{s:02}"),
        },
        Data::String(text) => text.replace("\r\n", "\n"),
        other => other.to_string(),
    }
}
