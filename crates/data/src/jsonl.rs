//! Reads JSON Lines.

use serde_json::{Map, Value};

use crate::error::{Error, Result};
use crate::layout::Sample;
use crate::lines::{Line, Lines, SAMPLE};
use crate::reader::Source;
use crate::{Options, Row, fields, names};

type Object = Map<String, Value>;

/// Whether a line is a JSON object, or a broken one of ours, and not a post that starts with a brace.
pub(crate) fn is_record(line: &str) -> bool {
    line.starts_with("{\"text\":") || serde_json::from_str::<Object>(line).is_ok_and(|object| !object.is_empty())
}

pub(crate) fn open(mut lines: Lines, options: &Options) -> Result<Source> {
    let head = lines.peek_filled(if lines.live { 1 } else { SAMPLE })?;
    if head.first().is_some_and(|line| line.trim() == "{" || line.trim_start().starts_with('[')) {
        return Err(Error::file("JSON Lines needs one whole object a line; `jq -c '.[]'` converts a JSON array"));
    }
    let objects: Vec<Object> = head.iter().filter_map(|line| serde_json::from_str(line).ok()).collect();
    let keys = Keys::find(&objects, options)?;
    Ok(Source::new(keys.columns.clone(), move || lines.next_filled()?.map(|line| keys.row(line)).transpose()))
}

/// The keys under which objects hold each part of a row.
struct Keys {
    columns: Vec<String>,
    text: String,
    label: Option<String>,
    stars: Option<String>,
    reads_aspects: bool,
    labelled: bool,
}

impl Keys {
    fn find(objects: &[Object], options: &Options) -> Result<Self> {
        // Objects may leave out fields, so the first one does not show them all.
        let all: Object = objects.iter().flat_map(Map::keys).map(|key| (key.clone(), Value::Null)).collect();
        let all: Vec<_> = all.keys().cloned().collect();
        let scalar = |value: &Value| fields::label(value).ok().flatten().unwrap_or_default();
        let cells = |object: &Object| all.iter().map(|key| object.get(key).map(scalar).unwrap_or_default()).collect();
        let rows: Vec<_> = objects.iter().map(cells).collect();
        let sample = Sample { columns: &all, rows: &rows };

        let mut keys = Self {
            columns: objects.first().map(|object| object.keys().cloned().collect()).unwrap_or_default(),
            text: options.text_column.clone().unwrap_or_else(|| "text".into()),
            label: options.labelled.then(|| options.label_column.clone().unwrap_or_else(|| "label".into())),
            stars: None,
            reads_aspects: !options.labelled || options.label_column.is_none(),
            labelled: options.labelled,
        };
        if keys.columns.is_empty() {
            keys.columns.push(keys.text.clone());
        }
        if all.is_empty() {
            return Ok(keys);
        }
        let text = all.iter().position(|key| *key == keys.text).map_or_else(|| sample.text(options), Ok)?;
        keys.text = all[text].clone();
        if options.labelled {
            let answers = sample.answers(text, names::find(&all, names::ASPECTS).is_empty(), options)?;
            // Our own fields may first appear below the sample.
            let unseen =
                |key: &str| (options.label_column.is_none() && !all.iter().any(|k| k == key)).then(|| key.into());
            keys.label = answers.label.map(|i| all[i].clone()).or_else(|| unseen("label"));
            keys.stars = answers.stars.map(|i| all[i].clone()).or_else(|| unseen("stars"));
        }
        Ok(keys)
    }

    fn row(&self, line: Line) -> Result<Row> {
        line.check()?;
        let object: Object = serde_json::from_str(&line.text).map_err(|error| {
            // The parser saw one line, so its own line number would mislead.
            let cause = error.to_string().replace("line 1 ", "");
            Error::row(
                line.number,
                format!("not a JSON object ({cause}); write one whole object a line"),
                vec![line.text],
            )
        })?;
        let cells = self.columns.iter().map(|key| object.get(key).map(fields::cell).unwrap_or_default()).collect();
        match self.read(&object) {
            Ok(row) => Ok(Row { line: line.number, cells, ..row }),
            Err(message) => Err(Error::row(line.number, message, cells)),
        }
    }

    fn read(&self, object: &Object) -> Result<Row, String> {
        let get = |key: &str| {
            let any_case = || object.iter().find(|(other, _)| other.trim().eq_ignore_ascii_case(key));
            object.get(key).or_else(|| any_case().map(|(_, value)| value))
        };
        let field = |key: &str| get(key).unwrap_or(&Value::Null);
        let answer = |key: &Option<String>| key.as_ref().map_or(Ok(None), |key| fields::label(field(key)));
        let text = match get(&self.text) {
            Some(Value::String(text)) => text.clone(),
            Some(Value::Null) => String::new(),
            Some(_) => return Err(format!("{:?} is not a string; put the text in double quotes", self.text)),
            None => return Err(format!("the object has no {:?}; add it, or name the field with --column", self.text)),
        };
        let source = |name: &str, history: &str| -> Result<_, String> {
            let name = fields::label(field(name)).ok().flatten();
            Ok(crate::Source { name, history: fields::texts(field(history), history)? })
        };
        let label = answer(&self.label)?;
        let rating = answer(&self.stars)?.unwrap_or_default();
        Ok(Row {
            text,
            lang: field("lang").as_str().and_then(fields::filled),
            stars: fields::rating(&rating, self.stars.as_deref().unwrap_or_default(), label.is_some())?,
            label,
            aspects: if self.reads_aspects { fields::aspects(field("aspects"), self.labelled)? } else { None },
            context: fields::texts(field("context"), "context")?,
            image: field("image").as_str().and_then(fields::filled).map(Into::into),
            sources: [source("author", "authorHistory")?, source("forum", "forumHistory")?],
            ..Row::default()
        })
    }
}
