//! Turns the records of a CSV file or a sheet into rows.

use serde_json::Value;

use crate::error::{Error, Result};
use crate::header::{self, Header};
use crate::layout::{Answers, Sample, named_text};
use crate::lines::{MAX_ROW_BYTES, SAMPLE};
use crate::reader::Source;
use crate::{Options, Row, fields, names};

/// The cells of a row that is not blank.
pub(crate) struct Record {
    pub line: usize,
    pub cells: Vec<String>,
}

impl Record {
    pub fn is_blank(&self) -> bool {
        self.cells.iter().all(|cell| cell.trim().is_empty())
    }
}

/// Opens a table. If it is `live`, reading ahead stops at a header that settles the text column.
pub(crate) fn open(
    mut records: impl Iterator<Item = Result<Record>> + Send + 'static,
    live: bool,
    options: &Options,
) -> Result<Source> {
    let (mut head, mut rows, mut bytes) = (Vec::new(), Vec::new(), 0);
    for record in records.by_ref() {
        let cells = match &record {
            Ok(record) => record.cells.as_slice(),
            Err(error) if error.is_row() => error.cells(),
            Err(error) if rows.is_empty() => return Err(error.clone()),
            Err(_) => &[],
        };
        bytes += cells.iter().map(String::len).sum::<usize>();
        let last = cells.is_empty() || (live && named_text(cells, options).len() == 1);
        rows.push(cells.to_vec());
        head.push(record);
        if last || rows.len() == SAMPLE || bytes > MAX_ROW_BYTES {
            break;
        }
    }
    if rows.is_empty() {
        return Ok(Source::empty());
    }

    let (header, start) = match header::find(&rows, options) {
        Header::Named(i) | Header::Unnamed(i) => (Some(i), i + 1),
        Header::Missing(i) => (None, i),
    };
    // A header that could not be read explains more than the missing column that would follow from it.
    if let Some(Err(error)) = header.map(|i| &head[i]) {
        return Err(error.clone());
    }
    let columns = match header {
        Some(i) => rows[i].iter().map(|name| name.trim().to_owned()).collect(),
        None => (1..=rows[start].len()).map(|n| format!("column{n}")).collect(),
    };
    let spaced = header.is_some_and(|i| rows[i].len() > 1 && rows[i][1..].iter().all(|name| name.starts_with(' ')));
    let table = Table::new(columns, spaced, &rows[start..], options)?;
    let mut records = head.into_iter().skip(start).chain(records);
    Ok(Source::new(table.columns.clone(), move || {
        let record = records.find(|record| !record.as_ref().is_ok_and(|record| table.repeats_header(record)));
        record.map(|record| table.row(record?)).transpose()
    }))
}

struct Table {
    columns: Vec<String>,
    /// The lengths to which rows may be padded with empty cells: the header's and the first row's.
    padded: [usize; 2],
    /// Whether the header has a space after each delimiter, which is then no part of the text either.
    spaced: bool,
    text: usize,
    answers: Answers,
    lang: Option<usize>,
    context: Option<usize>,
    aspects: Option<usize>,
    image: Option<usize>,
    sources: [[Option<usize>; 2]; 2],
    labelled: bool,
}

impl Table {
    fn new(mut columns: Vec<String>, spaced: bool, rows: &[Vec<String>], options: &Options) -> Result<Self> {
        let padded = [columns.len(), rows.first().map_or(0, Vec::len)];
        // A delimiter at the end of every line does not make a column.
        while columns.last().is_some_and(String::is_empty)
            && rows.iter().all(|row| row.len() != padded[0] || row[columns.len() - 1].trim().is_empty())
        {
            columns.pop();
        }
        let sample = Sample { columns: &columns, rows };
        let text = sample.text(options)?;
        let find = |tiers| names::find(&columns, tiers).into_iter().find(|&i| i != text);
        let (lang, context) = (find(names::LANG), find(names::CONTEXT));
        let (image, sources) = (find(names::IMAGE), names::SOURCES.map(|source| source.map(find)));
        let aspects = find(names::ASPECTS).filter(|_| !options.labelled || options.label_column.is_none());
        let answers = match options.labelled {
            true => sample.answers(text, aspects.is_none(), options)?,
            false => Answers::default(),
        };
        Ok(Self {
            columns,
            padded,
            spaced,
            text,
            answers,
            lang,
            context,
            aspects,
            image,
            sources,
            labelled: options.labelled,
        })
    }

    /// Files joined by `cat` keep their headers.
    fn repeats_header(&self, record: &Record) -> bool {
        self.columns.len() > 1 && record.cells.iter().map(|cell| cell.trim()).eq(&self.columns)
    }

    fn row(&self, Record { line, mut cells }: Record) -> Result<Row> {
        match self.fit(&mut cells).and_then(|()| self.read(&cells)) {
            Ok(row) => Ok(Row { line, cells, ..row }),
            Err(message) => Err(Error::row(line, message, cells)),
        }
    }

    /// Brings a row to the header's width, unless its text may have been split, cut or shifted.
    fn fit(&self, cells: &mut Vec<String>) -> Result<(), String> {
        let (found, width) = (cells.len(), self.columns.len());
        let fits = match cells.get(width..) {
            Some([]) => true,
            Some(extra) => self.padded.contains(&found) && extra.iter().all(|cell| cell.trim().is_empty()),
            // Some programs leave out empty cells at the end. A delimiter after the text shows that it is whole.
            None => found > self.text + 1,
        };
        if !fits {
            return Err(format!(
                "the row has cells for {found} columns, not {width}; give every column a cell, and put \
                 double quotes around text that holds a delimiter or a line break"
            ));
        }
        cells.resize(width, String::new());
        Ok(())
    }

    fn read(&self, cells: &[String]) -> Result<Row, String> {
        let cell = |column: Option<usize>| column.map_or("", |i| cells[i].as_str());
        let list = |column| serde_json::from_str(cell(column)).map_or_else(|_| cell(column).into(), Value::Array);
        let label = fields::class(cell(self.answers.label));
        let rating = |i: usize| fields::rating(&cells[i], &self.columns[i], label.is_some());
        let source = |[name, history]: [Option<usize>; 2]| -> Result<_, String> {
            Ok(crate::Source { name: fields::filled(cell(name)), history: fields::texts(&list(history), "history")? })
        };
        let text = &cells[self.text];
        Ok(Row {
            text: text.strip_prefix(' ').filter(|_| self.spaced).unwrap_or(text).to_owned(),
            lang: fields::filled(cell(self.lang)),
            stars: self.answers.stars.map_or(Ok(None), rating)?,
            label,
            aspects: self.aspects.map_or(Ok(None), |i| fields::aspects(&list(Some(i)), self.labelled))?,
            context: fields::texts(&list(self.context), "context")?,
            image: fields::filled(cell(self.image)).map(Into::into),
            sources: [source(self.sources[0])?, source(self.sources[1])?],
            ..Row::default()
        })
    }
}
