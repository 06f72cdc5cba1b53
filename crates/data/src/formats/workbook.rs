//! Opens a workbook, and chooses its sheets.

use std::io::{Cursor, Read};

use calamine::{OdsError, Reader, SheetType, SheetVisible, XlsError, XlsxError};

use super::package::Package;
use super::sheet::Workbook;
use crate::columns::names;
use crate::columns::sample::is_prose;
use crate::error::{Cause, Error, Result, quote, quote_all};
use crate::input::decode::Input;
use crate::input::lines::SAMPLE;
use crate::table::Table;
use crate::table::header::named_text;
use crate::{Cell, Format, Options, Sheet};

pub(crate) fn open(mut input: Input, options: &Options) -> Result<Table> {
    let mut bytes = Vec::new();
    input.read_to_end(&mut bytes).map_err(Error::io)?;
    let package = Package::new(bytes)?;
    let sheets =
        calamine::open_workbook_auto_from_rs(Cursor::new(&package.bytes[..])).map_err(|_| why_not(&package.bytes))?;
    let mut workbook = Workbook { sheets, has_merges: package.has_merges, has_links: package.has_links };
    let all = workbook.sheets.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let (all, visible): (Vec<_>, Vec<_>) = all.map(|it| (it.name.clone(), it.visible == SheetVisible::Visible)).unzip();
    let mut chosen: Vec<_> = options.sheets.iter().map(|given| named(&all, given)).collect::<Result<_>>()?;

    // A header that the user names is that of the chosen sheet alone.
    let unaided = Options { header: None, ..options.clone() };
    let mut heads = Vec::new();
    for (name, _) in all.iter().zip(visible).filter(|(name, visible)| *visible || chosen.contains(name)) {
        let head = table(&mut workbook, name, SAMPLE, &unaided)?;
        if !head.origin.top.is_empty() {
            heads.push((name, head));
        }
    }
    if chosen.is_empty() {
        chosen.extend(choose(&mut workbook, &heads, &unaided)?);
    }
    let mut tables = Vec::new();
    for (index, name) in chosen.iter().enumerate() {
        if !chosen[..index].contains(name) {
            tables.push((*name, table(&mut workbook, name, usize::MAX, options)?));
        }
    }
    let mut joined = join(tables)?;
    let own = heads.iter().find(|(name, _)| Some(name) == chosen.first()).map(|(_, head)| &head.columns);
    let describe = |(name, head): &(&String, Table)| Sheet {
        name: (*name).clone(),
        read: chosen.contains(name),
        alike: Some(&head.columns) == own && !head.sample.is_empty(),
    };
    joined.origin.sheets = heads.iter().map(describe).collect();
    Ok(joined)
}

pub(crate) fn damaged(error: impl std::fmt::Display) -> Error {
    Error::file(format!("the workbook is damaged ({error}); save it again as XLSX or CSV")).caused_by(Cause::Damaged)
}

/// The library's own error only says that no format fitted.
fn why_not(bytes: &[u8]) -> Error {
    let as_xlsx = calamine::Xlsx::new(Cursor::new(bytes)).err();
    if matches!(as_xlsx, Some(XlsxError::Password))
        || matches!(calamine::Xls::new(Cursor::new(bytes)), Err(XlsError::Password))
        || matches!(calamine::Ods::new(Cursor::new(bytes)), Err(OdsError::Password))
    {
        return Error::file("the workbook has a password; save a copy without one").caused_by(Cause::Password);
    }
    match as_xlsx {
        Some(error) if memchr::memmem::find(bytes, b"xl/").is_some() => damaged(error),
        _ => Error::file("this is an archive or a document, not a workbook; unpack it, or export it as CSV or XLSX")
            .caused_by(Cause::Unsupported),
    }
}

fn named<'a>(all: &'a [String], given: &str) -> Result<&'a String> {
    names::find_given(all, given).first().map(|&index| &all[index]).ok_or_else(|| {
        Error::file(format!("found no sheet {} among {}; name one with --sheet", quote(given), quote_all(all)))
    })
}

fn table(workbook: &mut Workbook, name: &str, most_rows: usize, options: &Options) -> Result<Table> {
    let mut table = Table::with_header(workbook.records(name, most_rows)?.map(Ok), Format::Xlsx, false, options)?;
    table.origin.unit = "row";
    Ok(table)
}

/// The first sheet that names a text column, or else the longest with prose, so that a cover or a catalogue is passed over.
fn choose<'a>(workbook: &mut Workbook, heads: &[(&'a String, Table)], options: &Options) -> Result<Option<&'a String>> {
    let with =
        |test: &dyn Fn(&[String]) -> bool| heads.iter().find(|(_, it)| !it.sample.is_empty() && test(&it.columns));
    let named = with(&|columns| !named_text(columns, options).is_empty())
        .or_else(|| with(&|columns| columns.len() > 1 && columns.iter().any(|name| names::hints_at_text(name))));
    if let Some((name, _)) = named.or(heads.first().filter(|_| heads.len() == 1)) {
        return Ok(Some(name));
    }
    let mut ranked = Vec::new();
    for (name, head) in heads.iter().rev() {
        let has_prose = head.sample.iter().flatten().any(|cell| is_prose(cell));
        let asks = head.columns.len() > 1 && head.columns.iter().any(|name| name.ends_with(['?', '？']));
        ranked.push(((has_prose, asks, workbook.records(name, usize::MAX)?.count()), *name));
    }
    Ok(ranked.into_iter().max_by_key(|(rank, _)| *rank).map(|(_, name)| name))
}

/// One table after another, with a last column that names each row's sheet.
fn join(tables: Vec<(&String, Table)>) -> Result<Table> {
    let mut tables = tables.into_iter().peekable();
    let Some((first_name, mut joined)) = tables.next() else {
        return Ok(Table::new(Format::Xlsx, vec!["text".into()], Box::new(std::iter::empty())));
    };
    if tables.peek().is_none() {
        return Ok(joined);
    }
    let width = joined.columns.len();
    let mut parts = vec![(first_name.clone(), joined.records)];
    for (name, table) in tables {
        if table.columns != joined.columns {
            let (name, first_name) = (quote(name), quote(first_name));
            return Err(Error::file(format!("sheet {name} has other columns than {first_name}; read them in turn")));
        }
        joined.sample.extend(table.sample.into_iter().take(SAMPLE.saturating_sub(joined.sample.len())));
        parts.push((name.clone(), table.records));
    }
    joined.columns.push("sheet".into());
    joined.origin.sheet_column = Some(width);
    joined.records = Box::new(parts.into_iter().flat_map(move |(name, records)| {
        records.map(move |record| {
            let mut record = record?;
            record.cells.resize(record.cells.len().max(width), Cell::default());
            record.cells.insert(width, Cell::text(&name));
            Ok(record)
        })
    }));
    Ok(joined)
}
