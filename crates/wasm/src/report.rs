//! Carries findings out to JavaScript, and makes a report of those that come back.

use js_sys::Array;
use serde::{Deserialize, Serialize};
use undertone::{Code, Error, Finding, Model, Taught};
use undertone_nets::Backend;
use undertone_report::{Report, Review, check_limits, read_iso_date, topics_to_ask};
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
        .serialize(
            &serde_wasm_bindgen::Serializer::new().serialize_missing_as_null(true).serialize_maps_as_objects(true),
        )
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

/// Fails unless the model can make a report on so many rows. Gives the topics to ask.
pub fn check(
    model: &Model<impl Backend>,
    rows: usize,
    named: Vec<String>,
    taught: Option<&Taught>,
) -> Result<Vec<String>, JsValue> {
    let topics = taught.map(|taught| topics_to_ask(&named, taught)).unwrap_or(named);
    model.require_report(!topics.is_empty()).map_err(to_js)?;
    taught.map(|taught| model.require_taught(taught)).transpose().map_err(to_js)?;
    check_limits(rows, &[]).map_err(to_js)?;
    check_limits(0, &topics)
        .map_err(|error| to_js(InvalidOption { code: "invalid-option", message: error.message }))?;
    Ok(topics)
}

/// Makes the report on rows with their findings.
pub fn summarise(rows: Array, topics: &[String], taught: Option<&Taught>) -> Result<JsValue, Error> {
    Report::taught(&rows.iter().map(read_row).collect::<Vec<_>>(), topics, taught).map(to_js)
}
