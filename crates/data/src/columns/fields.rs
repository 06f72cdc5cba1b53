//! Reads single values: labels, stars, context and aspects. Errors are messages, to which the caller adds the line.

use std::ops::Range;

use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use crate::Aspect;
use crate::error::quote;

/// A JSON value as a cell: a string as it is, anything else as JSON.
fn cell(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

pub(crate) fn filled(cell: &str) -> Option<String> {
    Some(cell.trim()).filter(|cell| !cell.is_empty()).map(str::to_owned)
}

/// A label in NFC, so that two ways of typing `tích cực` are one class.
pub(crate) fn class(cell: &str) -> Option<String> {
    filled(cell).map(|label| label.nfc().collect())
}

/// A label from JSON, where `1.0` and `1` are one class.
pub(crate) fn label(value: &Value) -> Result<Option<String>, String> {
    match value {
        Value::Null => Ok(None),
        Value::Number(number) if number.is_f64() => Ok(number.as_f64().map(|number| number.to_string())),
        Value::Array(_) | Value::Object(_) => {
            Err(format!("the answer {} is not one value; give a string, number or boolean", quote(&cell(value))))
        }
        _ => Ok(class(&cell(value))),
    }
}

/// −1, 0 or 1, if the label is a usual name for a polarity.
pub fn polarity(label: &str) -> Option<i8> {
    match label.to_lowercase().as_str() {
        "negative" | "neg" | "very negative" | "差评" | "负面" | "消极" | "tiêu cực" => Some(-1),
        "neutral" | "neu" | "中评" | "中性" | "trung tính" | "trung lập" => Some(0),
        "positive" | "pos" | "very positive" | "好评" | "正面" | "积极" | "tích cực" => Some(1),
        _ => None,
    }
}

/// Reads a whole rating from 1 to 5, such as `4`, `4,0`, `4 stars`, `4/5` or `★★★★☆`.
pub(crate) fn stars(cell: &str) -> Option<u8> {
    const UNITS: [&str; 10] = ["", "star", "stars", "/5", "outof5", "outof5stars", "星", "分", "sao", "★"];
    let cell = cell.nfkc().filter(|c| !c.is_whitespace()).collect::<String>().to_lowercase().replace(',', ".");
    // Google's reviews spell their stars out.
    let count = if let Some(at) = ["one", "two", "three", "four", "five"].iter().position(|word| *word == cell) {
        at as f64 + 1.0
    } else if cell.chars().all(|c| "★☆⭐\u{fe0f}".contains(c)) {
        cell.matches(['★', '⭐']).count() as f64
    } else {
        UNITS.iter().find_map(|unit| cell.strip_suffix(unit)?.parse().ok())?
    };
    (1..=5).find(|&stars| f64::from(stars) == count)
}

/// The stars in a rating column's cell. Any other value is an error, unless the row has a label to answer for it.
pub(crate) fn rating(cell: &str, column: &str, has_label: bool) -> Result<Option<u8>, String> {
    match stars(cell) {
        None if !has_label && !cell.trim().is_empty() => Err(format!(
            "{} is not a whole rating from 1 to 5; correct it, or pass --label-column {column:?} for another scale",
            quote(cell)
        )),
        stars => Ok(stars),
    }
}

pub(crate) fn texts(value: &Value, field: &str) -> Result<Vec<String>, String> {
    let wrong = || format!("{field:?} must be a string or a list of strings");
    match value {
        Value::Null => Ok(Vec::new()),
        Value::String(turn) => Ok(filled(turn).into_iter().collect()),
        Value::Array(turns) => turns.iter().map(|turn| turn.as_str().map(str::to_owned).ok_or_else(wrong)).collect(),
        _ => Err(wrong()),
    }
}

/// Reads a list of names and spans, or names with commas between them.
pub(crate) fn aspects(value: &Value, labelled: bool) -> Result<Option<Vec<Aspect>>, String> {
    match value {
        Value::Null => Ok(None),
        Value::String(names) => Ok(filled(names).map(|names| {
            names.split([',', '，']).filter_map(filled).map(|term| Aspect { term, ..Aspect::default() }).collect()
        })),
        Value::Array(items) => items.iter().map(|item| aspect(item, labelled)).collect::<Result<_, _>>().map(Some),
        _ => Err("\"aspects\" must be a list of names, or of objects with a \"term\"".into()),
    }
}

fn aspect(item: &Value, labelled: bool) -> Result<Aspect, String> {
    let term = item.as_str().or(item["term"].as_str()).ok_or("an aspect must be a name, or have a \"term\"")?;
    let mut aspect = Aspect { term: term.to_owned(), span: span(item)?, ..Aspect::default() };
    if labelled {
        aspect.label = label(&item["label"])?;
        aspect.opinions = opinions(&item["opinions"])?;
    }
    Ok(aspect)
}

fn opinions(value: &Value) -> Result<Option<Vec<Range<usize>>>, String> {
    let wrong = || "\"opinions\" must be a list of objects with \"start\" and \"end\"".to_owned();
    if value.is_null() {
        return Ok(None);
    }
    let items = value.as_array().ok_or_else(wrong)?;
    items.iter().map(|item| span(item)?.ok_or_else(wrong)).collect::<Result<_, _>>().map(Some)
}

fn span(item: &Value) -> Result<Option<Range<usize>>, String> {
    let (start, end) = (&item["start"], &item["end"]);
    let offset = |value| label(value).ok()??.parse().ok();
    match (offset(start), offset(end)) {
        (Some(start), Some(end)) if start <= end => Ok(Some(start..end)),
        _ if start.is_null() && end.is_null() => Ok(None),
        _ => Err(format!("\"start\" {start} and \"end\" {end} are not a span; give two whole numbers in order")),
    }
}
