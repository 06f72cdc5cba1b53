//! Reads one sheet's cells. Only filled ones are held, so that a stray cell in a far corner costs nothing.

use std::collections::BTreeSet;
use std::io::Cursor;
use std::sync::Arc;

use calamine::{Data, Dimensions, ExcelDateTime, NumberFormat, Reader, Sheets, Xlsx};

use super::workbook::damaged;
use crate::error::{Cause, Error, Result};
use crate::input::lines::check_whole_size;
use crate::table::{MAX_COLUMNS, Record};
use crate::{Cell, Kind};

/// The days from Excel's first epoch to that of its 1904 date system.
const DAYS_TO_1904: f64 = 1462.0;
/// The ids of Excel's own formats are below this. Those for dates depend on the reader's region.
const FIRST_CUSTOM_FORMAT: u32 = 164;
/// What a cell takes in memory beside its text, as counted against the limit.
const CELL_BYTES: u64 = 16;

pub(crate) struct Workbook<'a> {
    pub sheets: Sheets<Cursor<&'a [u8]>>,
    pub has_merges: bool,
    pub has_links: bool,
}

/// A filled cell, with its row and column from 0.
struct Placed {
    at: (u32, u32),
    cell: Cell,
}

impl Workbook<'_> {
    /// A sheet's rows that are not blank. With fewer than all, only values are read.
    pub fn records(&mut self, name: &str, most_rows: usize) -> Result<impl Iterator<Item = Record> + Send + use<>> {
        // Shared strings and merged cells can multiply a small file.
        let mut bytes = 0;
        let mut spend = |text: &str| {
            bytes += text.len() as u64 + CELL_BYTES;
            check_whole_size(bytes)
        };
        let cells = match &mut self.sheets {
            Sheets::Xlsx(xlsx) => {
                let mut cells = xlsx_cells(xlsx, name, most_rows, &mut spend)?;
                if self.has_links && most_rows == usize::MAX {
                    add_links(xlsx, name, &mut cells, &mut spend)?;
                }
                if self.has_merges && most_rows == usize::MAX {
                    fill_merged(&xlsx.merge_cells_by_sheet_name(name).map_err(damaged)?, &mut cells, &mut spend)?;
                }
                cells
            }
            other => {
                let range = other.worksheet_range(name).map_err(damaged)?;
                let (top, left) = range.start().unwrap_or_default();
                let cells = range.used_cells().map(|(row, column, data)| Placed {
                    at: (top + row as u32, left + column as u32),
                    cell: cell(data.clone(), None),
                });
                cells.filter(|placed| !placed.cell.is_blank()).collect()
            }
        };
        into_records(cells)
    }
}

type Spend<'a> = &'a mut dyn FnMut(&str) -> Result<()>;

/// How a style shows numbers.
struct Shown {
    code: Arc<str>,
    is_custom: bool,
}

fn xlsx_cells(xlsx: &mut Xlsx<Cursor<&[u8]>>, name: &str, most_rows: usize, spend: Spend) -> Result<Vec<Placed>> {
    let mut reader = xlsx.worksheet_cells_reader(name).map_err(damaged)?;
    let shown = |NumberFormat { format_code, format_id, .. }: &NumberFormat| {
        let is_custom = format_id.is_some_and(|id| id >= FIRST_CUSTOM_FORMAT);
        (!format_code.eq_ignore_ascii_case("General")).then(|| Shown { code: format_code.as_str().into(), is_custom })
    };
    let styles: Vec<_> = reader.styles().iter().map(|style| style.number_format.as_ref().and_then(shown)).collect();
    let (mut cells, mut rows) = (Vec::<Placed>::new(), 0);
    while let Some((read, style)) = reader.next_cell_with_style_id().map_err(damaged)? {
        let at = read.get_position();
        let cell = cell(read.get_value().clone().into(), styles.get(style).and_then(Option::as_ref));
        if cell.is_blank() {
            continue;
        }
        rows += usize::from(cells.last().is_none_or(|last| last.at.0 != at.0));
        if rows > most_rows {
            break;
        }
        spend(&cell.text)?;
        cells.push(Placed { at, cell });
    }
    cells.sort_by_key(|placed| placed.at);
    Ok(cells)
}

/// The indices of the cells in an area's rows.
fn in_rows(cells: &[Placed], area: &Dimensions) -> std::ops::Range<usize> {
    cells.partition_point(|it| it.at.0 < area.start.0)
        ..cells.partition_point(|it| it.at.0 <= area.end.0.max(area.start.0))
}

fn add_links(xlsx: &mut Xlsx<Cursor<&[u8]>>, name: &str, cells: &mut [Placed], spend: Spend) -> Result<()> {
    for link in xlsx.hyperlinks_by_sheet_name(name).map_err(damaged)? {
        let Some(target) = &link.target else { continue };
        let address: Arc<str> = link.location.as_ref().map_or(target.clone(), |to| format!("{target}#{to}")).into();
        for index in in_rows(cells, &link.range) {
            let Placed { at: (row, column), cell } = &mut cells[index];
            let linked = link.contains(*row, *column);
            spend(if linked { &address } else { "" })?;
            if linked {
                cell.kind = Kind::Link(address.clone());
            }
        }
    }
    Ok(())
}

/// Copies a merged cell into each of its other rows that holds anything.
fn fill_merged(areas: &[Dimensions], cells: &mut Vec<Placed>, spend: Spend) -> Result<()> {
    let mut copies = Vec::new();
    for area in areas.iter().filter(|area| area.end.0 > area.start.0) {
        let Ok(index) = cells.binary_search_by_key(&area.start, |placed| placed.at) else { continue };
        for row in cells[in_rows(cells, area)].chunk_by(|a, b| a.at.0 == b.at.0).skip(1) {
            spend(&cells[index].cell.text)?;
            copies.push(Placed { at: (row[0].at.0, area.start.1), cell: cells[index].cell.clone() });
        }
    }
    cells.append(&mut copies);
    cells.sort_by_key(|placed| placed.at);
    cells.dedup_by_key(|placed| placed.at);
    Ok(())
}

fn into_records(cells: Vec<Placed>) -> Result<impl Iterator<Item = Record> + Send> {
    let mut columns: Vec<_> = cells.iter().map(|placed| placed.at.1).collect::<BTreeSet<_>>().into_iter().collect();
    // Empty columns between filled ones keep their places, unless the filled ones are far apart.
    if let (Some(&first), Some(&last)) = (columns.first(), columns.last())
        && ((last - first) as usize) < MAX_COLUMNS
    {
        columns = (first..=last).collect();
    }
    let rows = cells.chunk_by(|a, b| a.at.0 == b.at.0).count();
    if columns.len() > MAX_COLUMNS && check_whole_size(rows as u64 * columns.len() as u64 * CELL_BYTES).is_err() {
        let message = format!("the sheet has {} columns; remove those that are not needed", columns.len());
        return Err(Error::file(message).caused_by(Cause::TooManyColumns(MAX_COLUMNS)));
    }
    let mut cells = cells.into_iter().peekable();
    Ok(std::iter::from_fn(move || {
        let row = cells.peek()?.at.0;
        let mut record = Record::new(row as usize + 1, vec![Cell::default(); columns.len()]);
        while let Some(Placed { at, cell }) = cells.next_if(|placed| placed.at.0 == row) {
            record.cells[columns.partition_point(|&column| column < at.1)] = cell;
        }
        Some(record)
    }))
}

fn cell(data: Data, shown: Option<&Shown>) -> Cell {
    let number = |value: f64| {
        // A postcode is stored as 1234, and shown as 01234.
        let zeros = shown.filter(|it| value.fract() == 0.0 && it.code.bytes().all(|digit| digit == b'0'));
        let text = format!("{value:0width$}", width = zeros.map_or(0, |it| it.code.len().min(30)));
        Cell { text, kind: Kind::Number { value, format: shown.map(|it| it.code.clone()) } }
    };
    match data {
        Data::Empty => Cell::default(),
        Data::Int(value) => number(value as f64),
        Data::Float(value) => number(value),
        Data::Bool(value) => Cell { text: value.to_string(), kind: Kind::Boolean(value) },
        Data::Error(error) => Cell { text: error.to_string(), kind: Kind::Error },
        Data::String(text) => Cell::text(if text.contains('\r') { text.replace("\r\n", "\n") } else { text }),
        Data::DateTimeIso(text) | Data::DurationIso(text) => Cell::untyped(text),
        Data::DateTime(time) => date_cell(time, shown).unwrap_or_else(|| Cell::number(time.as_f64())),
    }
}

/// A date, a time of day or a duration. `None` beyond the years that Excel shows.
fn date_cell(time: ExcelDateTime, shown: Option<&Shown>) -> Option<Cell> {
    let mut value = time.as_f64();
    let clock = |milliseconds: u64| {
        let (seconds, fraction) = (milliseconds / 1000, milliseconds % 1000);
        let fraction = if fraction == 0 { String::new() } else { format!(".{fraction:03}") };
        format!("{:02}:{:02}:{:02}{fraction}", seconds / 3600, seconds / 60 % 60, seconds % 60)
    };
    let (text, usual) = if time.is_duration() || value.abs() < 1.0 {
        let sign = if value < 0.0 { "-" } else { "" };
        (format!("{sign}{}", clock((value.abs() * 86_400_000.0).round() as u64)), "[hh]:mm:ss")
    } else if (1.0..2_957_003.0).contains(&value) {
        let parts @ (year, month, day, hours, minutes, seconds, milliseconds) = time.to_ymd_hms_milli();
        if parts != ExcelDateTime::new(value, calamine::ExcelDateTimeType::DateTime, false).to_ymd_hms_milli() {
            value += DAYS_TO_1904;
        }
        let date = format!("{year:04}-{month:02}-{day:02}");
        let [hours, minutes, seconds] = [hours, minutes, seconds].map(u64::from);
        match ((hours * 60 + minutes) * 60 + seconds) * 1000 + u64::from(milliseconds) {
            0 => (date, "yyyy-mm-dd"),
            of_day => (format!("{date} {}", clock(of_day)), "yyyy-mm-dd hh:mm:ss"),
        }
    } else {
        return None;
    };
    let format = shown.filter(|it| it.is_custom).map_or_else(|| usual.into(), |it| it.code.clone());
    Some(Cell { text, kind: Kind::Number { value, format: Some(format) } })
}
