//! Reads JSON Lines and JSON documents as a table, with a column for each field.

use std::collections::HashMap;
use std::iter;

use serde_json::{Deserializer, Map, Value};

use super::{Stream, json_lists};
use crate::columns::names;
use crate::error::{Cause, Error, Result};
use crate::input::lines::{Line, Lines, SAMPLE, check_whole_size};
use crate::table::{MAX_COLUMNS, Record, Table};
use crate::{Cell, Format, Kind, Options};

pub(crate) type Object = Map<String, Value>;

/// The column of the fields beyond [`MAX_COLUMNS`].
const OTHER_FIELDS: &str = "other fields";
/// Where Label Studio keeps the first annotator's class.
const LABEL_STUDIO: &str = "annotations.0.result.0.value.choices.0";

/// Whether a file's first line opens JSON, and is not a post that starts with a bracket.
pub(crate) fn is_start(line: &str) -> bool {
    let line = line.trim();
    let opens_object = |text: &str| {
        let key = text.strip_prefix('{').and_then(|rest| rest.trim_start().strip_prefix('"')?.split_once('"'));
        text == "{" || key.is_some_and(|(_, rest)| rest.trim_start().starts_with(':'))
    };
    match line.strip_prefix('[').map(str::trim_start) {
        Some(rest) => rest.is_empty() || opens_object(rest) || serde_json::from_str::<Vec<String>>(line).is_ok(),
        None => opens_object(line),
    }
}

pub(crate) fn open(mut lines: Lines, options: &Options) -> Result<Table> {
    let sample_size = if lines.live { 1 } else { SAMPLE };
    let by_line = is_json_lines(&mut lines)?;
    let mut values: Stream<(usize, Value)> = if by_line {
        Box::new(iter::from_fn(move || lines.next_filled().transpose()).map(|line| parse_line(line?)))
    } else {
        Box::new(parse_document(lines)?.into_iter().zip(1..).map(|(value, number)| Ok((number, value))))
    };
    let head: Vec<_> = values.by_ref().take(sample_size).collect();
    let lists = json_lists::Lists::find(&head.iter().flatten().map(|(_, value)| value).collect::<Vec<_>>(), options)?;
    let (sheets, numbered_by_line) = (lists.sheets(), by_line && lists.keeps_values());

    let (mut fields, mut count) = (Fields::new(options), 0);
    let objects = head.into_iter().chain(values).flat_map(move |value| match value {
        Ok((line, value)) => lists.records(value).into_iter().map(|object| Ok((line, object))).collect(),
        Err(error) => vec![Err(error)],
    });
    let mut records = objects.map(move |object| {
        count += 1;
        object.map(|(line, object)| fields.record(if numbered_by_line { line } else { count }, object))
    });
    let mut head: Vec<_> = records.by_ref().take(sample_size).collect();
    let mut columns: Vec<_> = head.iter_mut().flatten().flat_map(|record| record.new_columns.drain(..)).collect();
    if columns.is_empty() {
        columns.push(options.text_column.clone().unwrap_or_else(|| "text".into()));
    }
    let scalar = |cell: &Cell| if cell.kind == Kind::Json { String::new() } else { cell.text.clone() };
    let sample = head.iter().flatten().map(|record| record.cells.iter().map(scalar).collect()).collect();
    let mut table = Table { sample, ..Table::new(Format::Json, columns, Box::new(head.into_iter().chain(records))) };
    table.origin.sheets = sheets;
    table.origin.unit = if numbered_by_line { "line" } else { "record" };
    Ok(table)
}

/// Whether the first line is a whole object, or a broken one with a whole one below it.
fn is_json_lines(lines: &mut Lines) -> Result<bool> {
    let is_object = |line: &str| line.trim_end().ends_with('}') && serde_json::from_str::<Object>(line).is_ok();
    let Some(first) = lines.peek_filled(1)?.pop() else { return Ok(true) };
    let goes_on = first.trim_start().starts_with('[') || first.trim_end().ends_with(['{', '[']);
    Ok(is_object(&first) || (!goes_on && lines.peek_filled(2)?.get(1).is_some_and(|second| is_object(second))))
}

fn parse_line(line: Line) -> Result<(usize, Value)> {
    line.check()?;
    let object = serde_json::from_str(&line.text).map_err(|error| {
        // The parser saw one line, so its own line number would mislead.
        let cause = error.to_string().replace("line 1 ", "");
        let message = format!("not a JSON object ({cause}); write one whole object a line");
        Error::row(line.number, message, vec![line.text]).caused_by(Cause::Json)
    })?;
    Ok((line.number, Value::Object(object)))
}

/// Every value of the file, with the items of a list in the list's place.
fn parse_document(mut lines: Lines) -> Result<Vec<Value>> {
    let mut text = String::new();
    while let Some(line) = lines.next()? {
        line.check()?;
        text.extend([line.text.as_str(), "\n"]);
        check_whole_size(text.len() as u64)?;
    }
    let mut values = Vec::new();
    for value in Deserializer::from_str(text.trim_end()).into_iter() {
        match value {
            Ok(Value::Array(items)) => values.extend(items),
            Ok(other) => values.push(other),
            Err(error) => {
                let cause = error.to_string().replace(&format!("line {} ", error.line()), "");
                let message = format!("the JSON is not well formed ({cause}); mend it, or export it again");
                return Err(Error::fatal(error.line(), message).caused_by(Cause::Json));
            }
        }
    }
    Ok(values)
}

/// The value at a path such as `data.items.0.text`.
pub(crate) fn at_path<'a>(object: &'a Object, path: &str) -> Option<&'a Value> {
    object.get(path).or_else(|| {
        let mut keys = path.split('.');
        keys.next().and_then(|key| object.get(key)).and_then(|first| {
            keys.try_fold(first, |value, key| value.get(key).or_else(|| value.get(key.parse::<usize>().ok()?)))
        })
    })
}

/// Gives each field its column, in the order in which they first appear.
struct Fields {
    columns: HashMap<String, usize>,
    /// The first spelling of each name in lower case, since records do not always agree on it.
    spellings: HashMap<String, String>,
    /// Paths through lists, which get a column only on request.
    paths: Vec<String>,
}

impl Fields {
    fn new(options: &Options) -> Self {
        let flags = [&options.text_column, &options.label_column, &options.date_column, &options.group_column];
        let paths = flags.into_iter().flatten().chain(&options.title_columns).map(String::as_str);
        let paths = paths.chain(options.labelled.then_some(LABEL_STUDIO));
        let through_list = |path: &&str| path.split('.').skip(1).any(|key| key.parse::<usize>().is_ok());
        Self {
            columns: HashMap::new(),
            spellings: HashMap::new(),
            paths: paths.filter(through_list).map(Into::into).collect(),
        }
    }

    fn record(&mut self, line: usize, object: Object) -> Record {
        let asked = self.paths.iter().filter_map(|path| Some((path.clone(), at_path(&object, path)?.clone())));
        let asked: Vec<_> = asked.collect();
        let mut fields = Object::new();
        flatten("", object, &mut fields);
        fields.extend(asked);

        let (mut record, mut others) = (Record::new(line, Vec::new()), Object::new());
        for (name, value) in &fields {
            let respelled = || self.spellings.get(&name.trim().to_lowercase()).filter(|it| !fields.contains_key(*it));
            match self.columns.get(name).or_else(|| self.columns.get(respelled()?)) {
                Some(&column) => place(&mut record, column, value),
                None if self.columns.len() < MAX_COLUMNS - 1 || names::is_own_field(name) => {
                    self.add(&mut record, name, value);
                }
                None => _ = others.insert(name.clone(), value.clone()),
            }
        }
        if !others.is_empty() {
            self.add(&mut record, OTHER_FIELDS, &Value::Object(others));
        }
        record
    }

    fn add(&mut self, record: &mut Record, name: &str, value: &Value) {
        let next = self.columns.len();
        let column = *self.columns.entry(name.into()).or_insert(next);
        if column == next {
            self.spellings.entry(name.trim().to_lowercase()).or_insert_with(|| name.into());
            record.new_columns.push(name.into());
        }
        place(record, column, value);
    }
}

/// Names nested fields by their paths.
fn flatten(prefix: &str, object: Object, fields: &mut Object) {
    for (key, value) in object {
        let mut name = if prefix.is_empty() { key } else { format!("{prefix}.{key}") };
        match value {
            Value::Object(inner) if !inner.is_empty() && name.len() < 200 => flatten(&name, inner, fields),
            value => {
                // A key with a dot may spell another field's path.
                while fields.contains_key(&name) {
                    name.push('_');
                }
                fields.insert(name, value);
            }
        }
    }
}

fn place(record: &mut Record, column: usize, value: &Value) {
    if record.cells.len() <= column {
        record.cells.resize(column + 1, Cell::default());
    }
    let kind = match value {
        Value::Null => return record.cells[column] = Cell::text(""),
        Value::String(text) => return record.cells[column] = Cell::text(text),
        Value::Bool(value) => Kind::Boolean(*value),
        Value::Number(number) => match number.as_f64() {
            // A spreadsheet keeps 15 digits, and an order's number may have more.
            Some(value) if value.abs() < 1e15 || number.is_f64() => Kind::Number { value, format: None },
            _ => Kind::Text,
        },
        Value::Array(_) | Value::Object(_) => Kind::Json,
    };
    record.cells[column] = Cell { text: value.to_string(), kind };
}
