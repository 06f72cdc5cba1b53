//! Carries findings out to JavaScript, and makes a report of those that come back.

use js_sys::Array;
use serde::{Deserialize, Serialize};
use undertone::{Code, Error, Finding, Model};
use undertone_nets::Backend;
use undertone_report::{Report, Review, check_limits, read_iso_date};
use wasm_bindgen::prelude::*;

use crate::{from_js, to_js};

/// A row that the model has read, or the error that stands in its place.
#[derive(Deserialize)]
struct Row {
    finding: Option<Finding>,
    date: Option<String>,
    group: Option<String>,
    error: Option<Error>,
}

/// Unlike other results, a finding is no JSON: its embeddings cross as bytes.
pub fn finding_to_js(finding: Finding) -> JsValue {
    finding
        .serialize(&serde_wasm_bindgen::Serializer::new().serialize_missing_as_null(true))
        .unwrap_or_else(JsValue::from)
}

fn read_row(row: JsValue) -> Result<Review, Error> {
    let Row { finding, date, group, error } = from_js(row)?;
    let finding = finding.ok_or_else(|| error.unwrap_or(Error::new(Code::InvalidInput, "the row has no finding")))?;
    Ok(Review { finding, date: date.as_deref().map(read_iso_date).transpose()?, group })
}

/// The package's code for this is none of the library's, which has no options that can be wrong.
#[derive(Serialize)]
struct InvalidOption {
    code: &'static str,
    message: String,
}

/// Fails unless the model can make a report on so many rows, with these topics.
pub fn check(model: &Model<impl Backend>, rows: usize, topics: &[String]) -> Result<(), JsValue> {
    model.require_report(!topics.is_empty()).map_err(to_js)?;
    check_limits(rows, &[]).map_err(to_js)?;
    check_limits(0, topics).map_err(|error| to_js(InvalidOption { code: "invalid-option", message: error.message }))
}

/// Makes the report on rows with their findings.
#[wasm_bindgen]
pub fn summarise(rows: Array, topics: Vec<String>) -> Result<JsValue, JsValue> {
    let rows: Vec<_> = rows.iter().map(read_row).collect();
    Report::new(&rows, &topics).map(to_js).map_err(to_js)
}
