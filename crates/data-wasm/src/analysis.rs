//! Holds the findings of a file's first rows, or a saved report, and answers with reports.

use serde::Deserialize;
use undertone::{Error, Finding, Taught};
use undertone_report::{Date, Edit, Findings, Lesson, Report, Review, Row, topics_to_ask};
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

fn open_taught(bytes: Option<Vec<u8>>) -> Result<Taught, String> {
    let taught = bytes.as_deref().map(Taught::open).transpose().map_err(|_| to_json(&Failure::bad_taught()))?;
    Ok(taught.unwrap_or_default())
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
    /// What was taught on other files.
    earlier: Taught,
}

impl Analysis {
    fn findings(&self) -> Findings<'_> {
        Findings { rows: &self.reviews, topics: &self.topics }
    }

    fn learn(&self, lessons: &str) -> Result<Taught, String> {
        Ok(self.findings().learn(&self.earlier, &from_json::<Vec<Lesson>>(lessons)?))
    }
}

#[wasm_bindgen]
impl Analysis {
    /// Begins one about the topics that are `named`, with a file of what was taught.
    #[wasm_bindgen(constructor)]
    pub fn new(named: Vec<String>, taught: Option<Vec<u8>>) -> Result<Analysis, String> {
        let earlier = open_taught(taught)?;
        Ok(Self { topics: topics_to_ask(&named, &earlier), earlier, ..Self::default() })
    }

    /// The topics that its findings must be asked about.
    pub fn topics(&self) -> Vec<String> {
        self.topics.clone()
    }

    /// The file of all that was taught, with these lessons.
    pub fn taught(&self, lessons: &str) -> Result<Vec<u8>, String> {
        self.learn(lessons)?.to_bytes().map_err(|error| to_json(&Failure::other(error.message)))
    }

    /// After these lessons, the row whose answer would teach most: about a topic, or else the sentiment.
    #[wasm_bindgen(js_name = mostTelling)]
    pub fn most_telling(&self, lessons: &str, topic: Option<String>) -> Result<Option<usize>, String> {
        Ok(self.findings().most_telling(&self.learn(lessons)?, topic.as_deref()))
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

    /// The report after some lessons and edits, on one group or on all.
    pub fn report(&mut self, lessons: &str, edits: &str, group: Option<String>) -> Result<String, String> {
        let found = self.found.take().map_or_else(|| Report::new(&self.reviews, &self.topics), Ok);
        let mut report = self.found.insert(found.map_err(|error| to_json(&Failure::other(error.message)))?).clone();
        report.apply(self.findings(), &self.learn(lessons)?);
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
