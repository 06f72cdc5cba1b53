//! Finds the records in JSON that wraps them: under a key, by column, or by id.

use serde_json::Value;

use super::json::{Object, at_path};
use crate::columns::names;
use crate::columns::sample::is_prose;
use crate::error::{Error, Result, quote, quote_all};
use crate::{Options, Sheet};

/// Where a file's records are, and which other lists could have been meant.
pub(crate) struct Lists {
    shape: Shape,
    all: Vec<Vec<String>>,
}

enum Shape {
    /// Each value is a record.
    Plain,
    /// `{"reviews": [...]}`: the list at these keys. With several such values, each record takes its owner's fields.
    Wrapped { keys: Vec<String>, inherits: bool },
    /// `{"text": [...], "label": [...]}`, or as pandas writes it, `{"text": {"0": ...}}`.
    ByColumn,
    /// `{"columns": [...], "data": [[...]]}`.
    Split,
    /// `{"r1": {...}, "r2": {...}}`.
    ById,
}

impl Lists {
    /// `head` holds the file's first values.
    pub fn find(head: &[&Value], options: &Options) -> Result<Self> {
        if head.first().is_some_and(|value| value.is_array()) {
            return Err(Error::file(
                "this JSON holds lists, and no names for their items; write each row as an object",
            ));
        }
        let objects: Vec<_> = head.iter().filter_map(|value| value.as_object()).collect();
        let mut found = Vec::new();
        objects.iter().for_each(|object| collect_lists(object, &mut Vec::new(), &mut found));
        let is_record = |value: &Value| value.as_object().is_some_and(|object| has_text(object, options));
        let are_records = objects.iter().any(|object| has_text(object, options));
        let mut lists: Vec<_> = found.iter().filter(|(_, items)| items.iter().any(is_record)).collect();
        if lists.is_empty() && head.len() == 1 && !are_records {
            lists = found.iter().filter(|(_, items)| items.iter().any(holds_prose)).collect();
        }
        lists.sort_by_key(|(keys, items)| (names::is_reply(&keys.join(".")), std::cmp::Reverse(items.len())));
        let mut all: Vec<Vec<String>> = Vec::new();
        for (keys, _) in lists {
            if !all.contains(keys) && all.len() < 100 {
                all.push(keys.clone());
            }
        }

        let wrapped = |keys: &Vec<String>| Shape::Wrapped { keys: keys.clone(), inherits: head.len() > 1 };
        let shape = match (&options.sheets[..], &objects[..]) {
            ([], [only]) if head.len() == 1 && is_split(only) => Shape::Split,
            ([], [only]) if head.len() == 1 && is_by_column(only, options) => Shape::ByColumn,
            ([], [only]) if head.len() == 1 && is_by_id(only) => Shape::ById,
            ([], _) => all.first().filter(|_| !are_records).map_or(Shape::Plain, wrapped),
            ([name], _) => wrapped(all.iter().find(|keys| keys.join(".") == *name).ok_or_else(|| {
                let known = quote_all(&all.iter().map(|keys| keys.join(".")).collect::<Vec<_>>());
                Error::file(format!("found no list {} among [{known}]; name one with --sheet", quote(name)))
            })?),
            _ => return Err(Error::file("one list of a JSON file is read at a time; give --sheet once")),
        };
        if !matches!(shape, Shape::Plain | Shape::Wrapped { .. }) {
            all.clear();
        }
        Ok(Self { shape, all })
    }

    pub fn keeps_values(&self) -> bool {
        matches!(self.shape, Shape::Plain)
    }

    pub fn sheets(&self) -> Vec<Sheet> {
        let is_read = |list: &Vec<String>| matches!(&self.shape, Shape::Wrapped { keys, .. } if keys == list);
        self.all.iter().map(|keys| Sheet { name: keys.join("."), read: is_read(keys), alike: false }).collect()
    }

    /// The records in one of the file's values.
    pub fn records(&self, value: Value) -> Vec<Object> {
        let mut owner = record(value);
        match &self.shape {
            Shape::Plain => vec![owner],
            Shape::Wrapped { keys, inherits } => {
                let list =
                    owner.get_mut(&keys[0]).and_then(|first| keys[1..].iter().try_fold(first, |v, k| v.get_mut(k)));
                // Without the list it stands for itself, so that it is not lost in silence.
                let Some(Value::Array(items)) = list.map(Value::take) else { return vec![owner] };
                let is_short =
                    |value: &Value| value.is_number() || value.as_str().is_some_and(|text| text.len() <= 200);
                let inherited: Vec<_> = owner.into_iter().filter(|(_, v)| *inherits && is_short(v)).take(20).collect();
                let with_owner = |mut object: Object| {
                    inherited.iter().for_each(|(key, value)| _ = object.entry(key).or_insert_with(|| value.clone()));
                    object
                };
                items.into_iter().map(record).map(with_owner).collect()
            }
            Shape::ByColumn => {
                let mut rows = Object::new();
                for (name, column) in owner {
                    let cells: Vec<_> = match column {
                        Value::Array(items) => (0..).map(|row: usize| row.to_string()).zip(items).collect(),
                        other => record(other).into_iter().collect(),
                    };
                    cells.into_iter().for_each(|(row, cell)| rows.entry(row).or_insert(Value::Null)[&name] = cell);
                }
                rows.into_values().map(record).collect()
            }
            Shape::Split => {
                let list = |value: Option<&Value>| value.and_then(Value::as_array).cloned().unwrap_or_default();
                let name = |name: Value| name.as_str().map_or_else(|| name.to_string(), Into::into);
                let names: Vec<String> = list(owner.get("columns")).into_iter().map(name).collect();
                list(owner.get("data")).iter().map(|row| names.iter().cloned().zip(list(Some(row))).collect()).collect()
            }
            Shape::ById => {
                let with_key = |(key, value): (String, Value)| {
                    let mut object = record(value);
                    object.entry("key").or_insert(key.into());
                    object
                };
                owner.into_iter().map(with_key).collect()
            }
        }
    }
}

/// A bare value is a record's text.
fn record(value: Value) -> Object {
    match value {
        Value::Object(object) => object,
        other => [("text".to_owned(), other)].into_iter().collect(),
    }
}

/// Adds each list below an object, with its keys. The lists of our own format are parts of a record.
fn collect_lists<'a>(object: &'a Object, keys: &mut Vec<String>, found: &mut Vec<(Vec<String>, &'a [Value])>) {
    for (key, value) in object.iter().filter(|(key, _)| !names::is_own_field(key)) {
        keys.push(key.clone());
        match value {
            Value::Array(items) => found.push((keys.clone(), items)),
            Value::Object(inner) if keys.len() < 6 => collect_lists(inner, keys, found),
            _ => {}
        }
        keys.pop();
    }
}

fn has_text(object: &Object, options: &Options) -> bool {
    if let Some(given) = options.text_column.as_ref().filter(|given| given.parse::<usize>().is_err()) {
        let loosely = || object.iter().find(|(key, _)| key.eq_ignore_ascii_case(given)).map(|(_, value)| value);
        return at_path(object, given).or_else(loosely).is_some_and(|value| !value.is_array() && !value.is_object());
    }
    object.iter().any(|(key, value)| match value {
        Value::Object(inner) => !names::is_reply(key) && has_text(inner, options),
        // An API's envelope says `"message": "ok"`.
        Value::String(_) if key == "message" && object.values().any(|it| it.is_array() || it.is_object()) => false,
        Value::String(text) => names::is(key, names::TEXT) || (names::hints_at_text(key) && is_prose(text)),
        _ => false,
    })
}

fn holds_prose(value: &Value) -> bool {
    value.as_str().is_some_and(is_prose) || value.as_object().is_some_and(|object| object.values().any(holds_prose))
}

fn is_split(object: &Object) -> bool {
    let list = |key: &str| object.get(key).and_then(Value::as_array);
    let fits = |row: &Value| row.as_array().map(Vec::len) == list("columns").map(Vec::len);
    list("columns").is_some() && list("data").is_some_and(|rows| rows.iter().all(fits))
}

fn is_by_column(object: &Object, options: &Options) -> bool {
    let is_number = |key: &String| key.parse::<u64>().is_ok();
    let length = |column: &Value| match column {
        Value::Array(cells) => Some(cells.len()),
        Value::Object(cells) if cells.keys().all(is_number) => Some(cells.len()),
        _ => None,
    };
    let is_text = |(name, column): (&String, &Value)| {
        let first = column.get(0).or_else(|| column.as_object()?.values().next());
        let named = names::is(name, names::TEXT) || options.text_column.as_ref() == Some(name);
        first.is_some_and(|first| first.is_string() && (named || column.is_object()))
    };
    let first = object.values().next().and_then(length);
    first.is_some() && object.values().all(|column| length(column) == first) && object.iter().any(is_text)
}

fn is_by_id(object: &Object) -> bool {
    object.len() > 1 && object.iter().all(|(key, value)| value.is_object() && key.contains(char::is_numeric))
}
