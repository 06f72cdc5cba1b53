//! What each column of a table means, and how a record becomes a row.

mod answers;
pub mod breakdown;
pub mod fields;
pub mod names;
mod note;
pub mod sample;
pub mod text;
mod topics;

use serde_json::Value;

use crate::error::{Error, Result};
use crate::table::fit::Fit;
use crate::table::{Record, Table};
use crate::{Cell, Format, Kind, Options, Row};
use answers::Answers;
use sample::Sample;

pub(crate) struct Layout {
    columns: Vec<String>,
    format: Format,
    fit: Fit,
    /// Whether the header has a space after each delimiter, which is then no part of the text either.
    spaced: bool,
    text: usize,
    titles: Vec<usize>,
    date: Option<usize>,
    group: Option<usize>,
    answers: Answers,
    named: Named,
    labelled: bool,
    /// Whether a flag names the only answer.
    one_answer: bool,
}

/// The columns that only their names can point to.
struct Named {
    lang: Option<usize>,
    context: Option<usize>,
    aspects: Option<usize>,
    image: Option<usize>,
    sources: [[Option<usize>; 2]; 2],
}

impl Named {
    fn find(columns: &[String], text: usize) -> Self {
        let find = |tiers| names::find(columns, tiers).into_iter().find(|&i| i != text);
        Self {
            lang: find(names::LANG),
            context: find(names::CONTEXT),
            aspects: find(names::ASPECTS),
            image: find(names::IMAGE),
            sources: names::SOURCES.map(|source| source.map(find)),
        }
    }
}

impl Layout {
    /// Fails where the text or the answer could be in several columns.
    pub fn find(table: &Table, options: &Options) -> Result<Self> {
        let (sample, format) = (Sample::of(table), table.origin.format);
        let text::Texts { candidates, titles } = text::find(sample, format, options)?;
        let text = sample.only(&candidates, "text column", "--column")?;
        let named = Named::find(&table.columns, text);
        let is_empty = table.sample.is_empty() && table.origin.header.is_empty() && format != Format::Lines;
        let answers = match options.labelled && !is_empty {
            true => Answers::find(sample, text, named.aspects.is_some(), options)?,
            false => Answers::default(),
        };
        let given = |name: &Option<String>, flag| name.as_ref().map(|name| sample.given(name, flag)).transpose();
        let mut taken = [&[text], &titles[..]].concat();
        let date = given(&options.date_column, "--date-column")?.or_else(|| breakdown::date(sample, &taken));
        taken.extend(date);
        let group = given(&options.group_column, "--group-column")?.or_else(|| breakdown::group(sample, &taken));
        let is_spaced = |row: &Vec<String>| row.len() > 1 && row[1..].iter().all(|name| name.starts_with(' '));
        Ok(Self {
            columns: table.columns.clone(),
            format,
            fit: Fit::new(table, text),
            spaced: table.aliases.first().is_some_and(is_spaced),
            text,
            titles,
            date,
            group,
            answers,
            named,
            labelled: options.labelled,
            one_answer: options.labelled && options.label_column.is_some(),
        })
    }

    pub fn row(&mut self, mut record: Record) -> Result<Row> {
        self.adopt(std::mem::take(&mut record.new_columns));
        self.fit.check(&record)?;
        let row = self.read(&record);
        record.cells.resize(self.columns.len(), Cell::default());
        let in_full = |cell: Cell| if matches!(cell.kind, Kind::Link(_)) { cell.in_full().into() } else { cell.text };
        let cells = record.cells.into_iter().map(in_full).collect();
        match row {
            Ok(row) => Ok(Row { line: record.line, cells, ..row }),
            Err(message) => Err(Error::row(record.line, message, cells)),
        }
    }

    /// The fields of our own JSON may first appear below the sample.
    fn adopt(&mut self, new_columns: Vec<String>) {
        for name in new_columns {
            let column = self.columns.len();
            match name.as_str() {
                "label" if self.labelled && !self.one_answer => _ = self.answers.label.get_or_insert(column),
                "stars" if self.labelled && !self.one_answer => _ = self.answers.stars.get_or_insert(column),
                "title" if self.titles.is_empty() && self.columns[self.text] == "text" => self.titles.push(column),
                _ => {}
            }
            self.columns.push(name);
            self.named = Named::find(&self.columns, self.text);
        }
    }

    fn read(&self, record: &Record) -> Result<Row, String> {
        let cell = |column: Option<usize>| column.and_then(|i| record.cells.get(i));
        let value = |column| cell(column).map_or(Value::Null, |cell| self.value(cell));
        let filled =
            |column| cell(column).filter(|cell| cell.kind != Kind::Json).and_then(|it| fields::filled(&it.text));
        let string = |column| value(column).as_str().and_then(fields::filled);
        let answer = |column| match cell(column) {
            Some(cell) if self.format != Format::Json => Ok(fields::class(&cell.text)),
            _ => fields::label(&value(column)),
        };
        let source = |[name, history]: [Option<usize>; 2]| -> Result<_, String> {
            Ok(crate::Source { name: filled(name), history: fields::texts(&value(history), "history")? })
        };
        let label = answer(self.answers.label)?;
        let rating =
            |i: usize| fields::rating(&answer(Some(i))?.unwrap_or_default(), &self.columns[i], label.is_some());
        let aspects = match &self.answers.topics {
            Some(topics) => Some(topics.read(record)?),
            None if self.one_answer => None,
            None => fields::aspects(&value(self.named.aspects), self.labelled)?,
        };
        Ok(Row {
            text: self.text(record)?,
            title: record.title(&self.titles),
            date: filled(self.date),
            group: filled(self.group),
            lang: string(self.named.lang),
            stars: self.answers.stars.map_or(Ok(None), rating)?,
            label,
            aspects,
            context: fields::texts(&value(self.named.context), "context")?,
            image: string(self.named.image).map(Into::into),
            sources: [source(self.named.sources[0])?, source(self.named.sources[1])?],
            ..Row::default()
        })
    }

    /// A cell as JSON. In a table, a list is written as JSON text.
    fn value(&self, cell: &Cell) -> Value {
        let parsed = match (self.format, &cell.kind) {
            (_, Kind::Missing) => Some(Value::Null),
            (Format::Json, Kind::Text) => None,
            (Format::Json, _) => serde_json::from_str(&cell.text).ok(),
            _ => serde_json::from_str(&cell.text).ok().map(Value::Array),
        };
        parsed.unwrap_or_else(|| cell.text.as_str().into())
    }

    fn text(&self, record: &Record) -> Result<String, String> {
        let (name, text) = (&self.columns[self.text], record.text(self.text));
        match record.cells.get(self.text).map_or(&Kind::Missing, |cell| &cell.kind) {
            _ if self.format != Format::Json => {
                Ok(text.strip_prefix(' ').filter(|_| self.spaced).unwrap_or(text).into())
            }
            // Review sites leave the field out where a customer only gave stars. Our own format does not.
            Kind::Missing if name == "text" && record.title(&self.titles).is_none() => {
                Err(format!("the object has no {name:?}; add it, or name the field with --column"))
            }
            Kind::Missing | Kind::Text => Ok(text.into()),
            _ => Err(format!("{name:?} is not a string; put the text in double quotes")),
        }
    }
}
