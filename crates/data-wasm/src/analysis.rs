//! Holds the findings of a file's first rows, or a saved report, and answers with reports.

use serde::Deserialize;
use undertone::{Error, Finding};
use undertone_report::{Date, Edit, Report, Review, Row};
use wasm_bindgen::prelude::*;

use crate::wire::Failure;
use crate::{from_json, to_json};

/// The date and the group of each row. Either list is empty if the file has no such column.
#[derive(Deserialize)]
struct Places {
    days: Vec<Option<Date>>,
    groups: Vec<String>,
}

/// What the package answers in the place of a finding.
#[derive(Deserialize)]
struct Refusal {
    error: Option<Error>,
}

fn from_js<T: serde::de::DeserializeOwned>(value: JsValue) -> Result<T, String> {
    serde_wasm_bindgen::from_value(value).map_err(|error| to_json(&Failure::other(error.to_string())))
}

/// One analysis.
#[wasm_bindgen]
#[derive(Default)]
pub struct Analysis {
    topics: Vec<String>,
    reviews: Vec<undertone::Result<Review>>,
    /// The report before any edit. Finding its themes is the slow part, so it is kept until a row is added.
    found: Option<Report>,
    /// A saved report has its own.
    places: Option<Places>,
}

#[wasm_bindgen]
impl Analysis {
    /// Begins one whose findings are asked about these topics.
    #[wasm_bindgen(constructor)]
    pub fn new(topics: Vec<String>) -> Analysis {
        Self { topics, ..Self::default() }
    }

    /// Opens a saved report.
    pub fn open(json: &str) -> Result<Analysis, String> {
        let report = Report::open(json).map_err(|cause| to_json(&Failure::from(cause)))?;
        Ok(Self { found: Some(report), ..Self::default() })
    }

    /// Adds the next row, by what the package's `findings` gave for it.
    pub fn push(&mut self, result: JsValue) -> Result<(), String> {
        let review = match from_js(result.clone())? {
            Refusal { error: Some(error) } => Err(error),
            Refusal { error: None } => Ok(Review { finding: from_js::<Finding>(result)?, date: None, group: None }),
        };
        self.reviews.push(review);
        self.found = None;
        Ok(())
    }

    /// Adds the next row, which has the text of an earlier one.
    pub fn repeat(&mut self, row: usize) {
        self.reviews.extend_from_within(row..=row);
        self.found = None;
    }

    /// Sets the rows' dates and groups.
    pub fn place(&mut self, places: &str) -> Result<(), String> {
        self.places = Some(from_json(places)?);
        Ok(())
    }

    /// The report after some edits, on one group or on all.
    pub fn report(&mut self, edits: &str, group: Option<String>) -> Result<String, String> {
        let found = self.found.take().map_or_else(|| Report::new(&self.reviews, &self.topics), Ok);
        let mut report = self.found.insert(found.map_err(|error| to_json(&Failure::other(error.message)))?).clone();
        for (index, row) in report.rows.iter_mut().enumerate() {
            if let (Row::Judged(review), Some(Places { days, groups })) = (row, &self.places) {
                review.date = days.get(index).copied().flatten();
                review.set_group(groups.get(index).map(String::as_str));
            }
        }
        from_json::<Vec<Edit>>(edits)?.iter().for_each(|edit| report.edit(edit));
        report.count(group.as_deref());
        Ok(to_json(&report))
    }
}
