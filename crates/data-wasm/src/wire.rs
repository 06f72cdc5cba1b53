//! What crosses between the reader and the page.

use serde::{Deserialize, Serialize};
use undertone_data::dates::{self, Date, Dates};
use undertone_data::{Cause, Cell, Delimiter, Document, Error, Format, Kind, Options, Proposal, write};
use undertone_report::NotOpened;

const PREVIEW_ROWS: usize = 4;

fn clip(text: &str, length: usize) -> String {
    text.chars().take(length).chain(text.chars().nth(length).map(|_| '…')).collect()
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Separator {
    Comma,
    Semicolon,
    Tab,
    Bar,
    None,
}

const SEPARATORS: [(Separator, Delimiter); 5] = [
    (Separator::Comma, Delimiter::Byte(b',')),
    (Separator::Semicolon, Delimiter::Byte(b';')),
    (Separator::Tab, Delimiter::Byte(b'\t')),
    (Separator::Bar, Delimiter::Byte(b'|')),
    (Separator::None, Delimiter::None),
];

/// What is left out is worked out from the file.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct ReadOptions {
    encoding: Option<String>,
    separator: Option<Separator>,
    /// Whether quotation marks are ordinary characters.
    plain_quotes: Option<bool>,
    sheets: Option<Vec<String>>,
    /// The number of the row with the columns' names; 0 for none.
    header: Option<usize>,
}

impl From<ReadOptions> for Options {
    fn from(ReadOptions { encoding, separator, plain_quotes, sheets, header }: ReadOptions) -> Self {
        Self {
            encoding,
            delimiter: SEPARATORS.iter().find(|(name, _)| Some(*name) == separator).map(|(_, delimiter)| *delimiter),
            plain_quotes: plain_quotes.unwrap_or_default(),
            sheets: sheets.unwrap_or_default(),
            header,
            ..Self::default()
        }
    }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum Code {
    WrongEncoding,
    BadQuotes,
    BadCells,
    BadJson,
    BadWorkbook,
    LockedWorkbook,
    UnsupportedFile,
    FileTooLarge,
    TooManyRows,
    TooManyColumns,
    CellTooLong,
    BadReport,
    NewerReport,
    BadTaught,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Failure {
    /// Null where only the message, which is in English, tells.
    code: Option<Code>,
    /// The row or the limit that is at issue.
    value: usize,
    message: String,
}

impl Failure {
    pub fn other(message: String) -> Self {
        Self { code: None, value: 0, message }
    }

    pub fn bad_taught() -> Self {
        Self { code: Some(Code::BadTaught), value: 0, message: String::new() }
    }
}

impl From<NotOpened> for Failure {
    fn from(cause: NotOpened) -> Self {
        let (code, value) = match cause {
            NotOpened::Damaged => (Code::BadReport, 0),
            NotOpened::Newer(version) => (Code::NewerReport, version as usize),
        };
        Self { code: Some(code), value, message: String::new() }
    }
}

impl From<&Error> for Failure {
    fn from(error: &Error) -> Self {
        let line = error.line().unwrap_or(0);
        let (code, value) = match error.cause() {
            Cause::Encoding => (Code::WrongEncoding, 0),
            Cause::Quotes => (Code::BadQuotes, line),
            Cause::Cells => (Code::BadCells, line),
            Cause::Json => (Code::BadJson, line),
            Cause::Damaged => (Code::BadWorkbook, 0),
            Cause::Password => (Code::LockedWorkbook, 0),
            Cause::Unsupported => (Code::UnsupportedFile, 0),
            Cause::TooLarge(limit) => (Code::FileTooLarge, limit),
            Cause::TooManyRows(limit) => (Code::TooManyRows, limit),
            Cause::TooManyColumns(limit) => (Code::TooManyColumns, limit),
            Cause::CellTooLong => (Code::CellTooLong, line),
            Cause::Other => return Self::other(error.to_string()),
        };
        Self { code: Some(code), value, message: error.to_string() }
    }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum FileFormat {
    Xlsx,
    Json,
    Delimited,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct SheetInfo {
    name: String,
    read: bool,
    /// Whether it has the table's columns.
    alike: bool,
}

/// A row that could be the header.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct TopRow {
    number: usize,
    text: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Columns {
    text: usize,
    /// Those that are read before the text.
    titles: Vec<usize>,
    date: Option<usize>,
    group: Option<usize>,
}

/// Rows that are in the table, though they may have been misread.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Fault {
    first: Failure,
    count: usize,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct TableInfo {
    format: FileFormat,
    separator: Option<Separator>,
    sheets: Vec<SheetInfo>,
    /// The number of the row with the columns' names; 0 for none.
    header: usize,
    top: Vec<TopRow>,
    /// One for each column; empty where the file names none.
    names: Vec<String>,
    rows: usize,
    preview: Vec<Vec<String>>,
    proposal: Columns,
    /// The columns that hold free text.
    free_texts: Vec<usize>,
    faults: Vec<Fault>,
}

impl From<&Document> for TableInfo {
    fn from(Document { columns, records, origin, proposal, faults }: &Document) -> Self {
        let Proposal { text, titles, free_texts, date, group } = proposal.clone();
        let top_row = |(number, cells): &(usize, Vec<String>)| {
            let filled: Vec<_> = cells.iter().map(|cell| cell.trim()).filter(|cell| !cell.is_empty()).collect();
            TopRow { number: *number, text: clip(&filled.join(" · "), 50) }
        };
        let preview = records.iter().take(PREVIEW_ROWS);
        Self {
            format: match origin.format {
                Format::Xlsx => FileFormat::Xlsx,
                Format::Json => FileFormat::Json,
                _ => FileFormat::Delimited,
            },
            separator: SEPARATORS.iter().find(|(_, it)| Some(*it) == origin.delimiter).map(|(name, _)| *name),
            sheets: origin
                .sheets
                .iter()
                .map(|it| SheetInfo { name: it.name.clone(), read: it.read, alike: it.alike })
                .collect(),
            header: origin.header.first().copied().unwrap_or(0),
            top: origin.top.iter().map(top_row).collect(),
            names: columns.iter().map(|name| clip(name, 100)).collect(),
            rows: records.len(),
            preview: preview.map(|record| (0..columns.len()).map(|i| clip(record.text(i), 120)).collect()).collect(),
            proposal: Columns { text, titles, date, group },
            free_texts,
            faults: faults.iter().map(|(first, count)| Fault { first: first.into(), count: *count }).collect(),
        }
    }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct Post<'a> {
    pub text: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
}

#[derive(Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Order {
    Dmy,
    Mdy,
    Ymd,
}

impl From<Order> for dates::Order {
    fn from(order: Order) -> Self {
        match order {
            Order::Dmy => Self::DayFirst,
            Order::Mdy => Self::MonthFirst,
            Order::Ymd => Self::YearFirst,
        }
    }
}

impl From<dates::Order> for Order {
    fn from(order: dates::Order) -> Self {
        match order {
            dates::Order::DayFirst => Self::Dmy,
            dates::Order::MonthFirst => Self::Mdy,
            dates::Order::YearFirst => Self::Ymd,
        }
    }
}

/// A cell that shows what difference the order makes, and its day in each order that is worth offering.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct OrderChoice {
    example: String,
    readings: Vec<(Order, Option<String>)>,
}

/// The filled cells that are no dates, and the first of them.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Unread {
    count: usize,
    row: usize,
    example: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct DateColumn {
    /// For each row, such as `2025-03-14`. All null while the order is undecided.
    days: Vec<Option<String>>,
    /// The order in use. Null if it makes no difference, or is undecided.
    order: Option<Order>,
    choice: Option<OrderChoice>,
    unread: Option<Unread>,
    /// Whether Excel seems to have taken the days up to 12 for months, and left the other dates as text.
    swapped: bool,
}

impl DateColumn {
    pub fn new(Dates { days, order, choice, unread, swapped }: Dates, cells: &[&str], document: &Document) -> Self {
        let spelled = |day: Option<Date>| day.map(|day| day.to_string());
        Self {
            days: days.into_iter().map(spelled).collect(),
            order: order.map(Into::into),
            choice: choice.map(|choice| OrderChoice {
                example: cells[choice.example].into(),
                readings: choice.readings.into_iter().map(|(order, day)| (order.into(), spelled(day))).collect(),
            }),
            unread: unread.first().map(|&first| Unread {
                count: unread.len(),
                row: document.records[first].line,
                example: clip(cells[first], 40),
            }),
            swapped,
        }
    }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct GroupColumn {
    /// Each group's name and its number of rows, the largest first.
    pub sizes: Vec<(String, usize)>,
    /// For each row, its group's place in `sizes`.
    pub of_row: Vec<usize>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(untagged)]
pub enum AddedCell {
    Text(String),
    Number(f64),
    Share { share: f64 },
}

/// Results to export beside the user's columns.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Added {
    names: Vec<String>,
    /// The distinct rows of results. One may end early.
    rows: Vec<Vec<AddedCell>>,
    /// For each of the table's rows, its place in `rows`.
    of_row: Vec<usize>,
}

impl From<Added> for write::Added {
    fn from(Added { names, rows, of_row }: Added) -> Self {
        Self { names, rows: cells(rows), of_record: of_row }
    }
}

/// A small table for a sheet of its own.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Sheet {
    name: String,
    rows: Vec<Vec<AddedCell>>,
}

impl From<Sheet> for write::Sheet {
    fn from(Sheet { name, rows }: Sheet) -> Self {
        Self { name, rows: cells(rows) }
    }
}

fn cells(rows: Vec<Vec<AddedCell>>) -> Vec<Vec<Cell>> {
    let cell = |cell| match cell {
        AddedCell::Text(text) => Cell::text(text),
        AddedCell::Number(value) => Cell::number(value),
        AddedCell::Share { share } => {
            Cell { kind: Kind::Number { value: share, format: Some("0%".into()) }, ..Cell::number(share) }
        }
    };
    rows.into_iter().map(|row| row.into_iter().map(cell).collect()).collect()
}
