//! Records of cells under the names of their columns.

pub mod fit;
pub mod header;
mod subheader;

use crate::error::{Cause, Error, Result};
use crate::formats::Stream;
use crate::input::lines::{MAX_ROW_BYTES, SAMPLE};
use crate::{Cell, Delimiter, Format, Options};

/// The most columns of a [`Document`](crate::Document), and of JSON.
pub(crate) const MAX_COLUMNS: usize = 500;
/// The most columns of any table, as in Excel.
const MAX_STREAMED_COLUMNS: usize = 16_384;

pub(crate) fn check_width(columns: usize, limit: usize) -> Result<()> {
    if columns <= limit {
        return Ok(());
    }
    let message = format!("there are more than {limit} columns; remove those that are not needed");
    Err(Error::file(message).caused_by(Cause::TooManyColumns(limit)))
}

/// The cells of a row that is not blank.
#[derive(Clone, Debug)]
pub struct Record {
    /// Where it starts, counted from 1.
    pub line: usize,
    /// There may be more or fewer than there are columns.
    pub cells: Vec<Cell>,
    /// The JSON fields that no earlier record had.
    pub(crate) new_columns: Vec<String>,
}

impl Record {
    pub(crate) fn new(line: usize, cells: Vec<Cell>) -> Self {
        Self { line, cells, new_columns: Vec::new() }
    }

    /// The text in a column; empty if the record ends before it.
    pub fn text(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| &cell.text)
    }

    /// The filled ones among some columns, one a line, as they are read before the text.
    pub fn title(&self, columns: &[usize]) -> Option<String> {
        let filled: Vec<_> = columns.iter().map(|&i| self.text(i).trim()).filter(|text| !text.is_empty()).collect();
        (!filled.is_empty()).then(|| filled.join("\n"))
    }

    pub(crate) fn is_blank(&self) -> bool {
        self.cells.iter().all(Cell::is_blank)
    }

    pub(crate) fn texts(&self) -> Vec<String> {
        self.cells.iter().map(|cell| cell.text.clone()).collect()
    }
}

/// A sheet of a workbook, or a list of records in a JSON file.
#[derive(Clone, Debug, PartialEq)]
pub struct Sheet {
    /// Its name, or the path to it.
    pub name: String,
    /// Whether its rows are in the table.
    pub read: bool,
    /// Whether it has the table's columns, so that it could be read with it.
    pub alike: bool,
}

/// Where in its file a table was found.
#[derive(Clone, Debug)]
pub struct Origin {
    /// The file's format.
    pub format: Format,
    /// The sheets that are visible and not empty.
    pub sheets: Vec<Sheet>,
    /// What stands between the cells of a text file.
    pub delimiter: Option<Delimiter>,
    /// The lines that hold the columns' names.
    pub header: Vec<usize>,
    /// The first rows that are not blank, with their lines: those among which a header is looked for.
    pub top: Vec<(usize, Vec<String>)>,
    /// The first line after titles and headers.
    pub(crate) start: Option<usize>,
    /// What a record's number counts.
    pub(crate) unit: &'static str,
    /// The column that names each row's sheet, where several are read.
    pub(crate) sheet_column: Option<usize>,
}

pub(crate) struct Table {
    pub columns: Vec<String>,
    /// The header's own rows, by whose cells a flag may name a column too.
    pub aliases: Vec<Vec<String>>,
    /// The first rows, by which the columns are chosen.
    pub sample: Vec<Vec<String>>,
    /// All rows, from the first on.
    pub records: Stream<Record>,
    pub origin: Origin,
}

impl Table {
    pub fn new(format: Format, columns: Vec<String>, records: Stream<Record>) -> Self {
        let origin = Origin {
            format,
            sheets: Vec::new(),
            delimiter: None,
            header: Vec::new(),
            top: Vec::new(),
            start: None,
            unit: "line",
            sheet_column: None,
        };
        Self { columns, aliases: Vec::new(), sample: Vec::new(), records, origin }
    }

    /// Takes the names from the top of the records. If they are `live`, reading ahead stops at the first row of data.
    pub fn with_header(
        mut records: impl Iterator<Item = Result<Record>> + Send + 'static,
        format: Format,
        live: bool,
        options: &Options,
    ) -> Result<Self> {
        let Head { records: head, mut rows, lines } = Head::read(&mut records, live, options)?;
        if rows.is_empty() {
            return Ok(Self::new(format, vec!["text".into()], Box::new(std::iter::empty())));
        }
        check_width(header::usual_length(&rows), MAX_STREAMED_COLUMNS)?;
        let header = header::find(&rows, &lines, format, options)?;
        // A header that could not be read explains more than the missing column that would follow from it.
        if let Some(error) = head[..header.end].iter().skip(header.start).find_map(|record| record.as_ref().err()) {
            return Err(error.clone());
        }
        let top = lines.iter().copied().zip(rows.iter().cloned()).take(header::SEARCHED_ROWS).collect();
        let sample = rows.split_off(header.end);
        let aliases = rows.split_off(header.start);
        let mut columns = match aliases.is_empty() {
            true => (1..=header::usual_length(&sample)).map(|n| format!("column{n}")).collect(),
            false => subheader::names(&aliases),
        };
        check_width(columns.len(), MAX_STREAMED_COLUMNS)?;
        // A delimiter at the end of every line does not make a column. A sheet's may be filled further down.
        let length = columns.len();
        while format != Format::Xlsx
            && columns.len() > 1
            && columns.last().is_some_and(String::is_empty)
            && sample.iter().all(|row| row.len() != length || row[columns.len() - 1].trim().is_empty())
        {
            columns.pop();
        }

        // Files joined by `cat` keep their headers.
        let repeated = if columns.len() > 1 { aliases.clone() } else { Vec::new() };
        let is_repeat = move |record: &Record| {
            repeated.iter().any(|row| record.cells.iter().map(|it| it.text.trim()).eq(row.iter().map(|it| it.trim())))
        };
        let records = head.into_iter().skip(header.end).chain(records);
        let records = records.filter(move |record| !record.as_ref().is_ok_and(&is_repeat));
        let sample = sample.into_iter().filter(|row| !aliases.contains(row)).collect();
        let mut table = Self { aliases, sample, ..Self::new(format, columns, Box::new(records)) };
        table.origin.top = top;
        table.origin.start = lines.get(header.end).copied();
        table.origin.header = lines[header].to_vec();
        Ok(table)
    }
}

/// The first records, each also as text and with its line.
#[derive(Default)]
struct Head {
    records: Vec<Result<Record>>,
    rows: Vec<Vec<String>>,
    lines: Vec<usize>,
}

impl Head {
    fn read(records: &mut impl Iterator<Item = Result<Record>>, live: bool, options: &Options) -> Result<Self> {
        let (mut head, mut bytes, mut named) = (Self::default(), 0, None);
        for record in records {
            let (line, cells) = match &record {
                Ok(record) => (record.line, record.texts()),
                Err(error) if !error.is_row() && head.rows.is_empty() => return Err(error.clone()),
                Err(error) => (error.line().unwrap_or(0), error.cells().to_vec()),
            };
            bytes += cells.iter().map(String::len).sum::<usize>();
            if named.is_none() && live && header::named_text(&cells, options).len() == 1 {
                named = Some(head.rows.len());
            }
            let failed = cells.is_empty();
            head.rows.push(cells);
            head.lines.push(line);
            head.records.push(record);
            let has_data = named.is_some_and(|at| at + 1 + subheader::count(&head.rows[at..]) < head.rows.len());
            if failed || has_data || head.rows.len() == SAMPLE || bytes > MAX_ROW_BYTES {
                break;
            }
        }
        Ok(head)
    }
}
