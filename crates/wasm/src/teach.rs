//! Takes in the embeddings of some examples, and hands out what was taught.

use js_sys::{Array, Float32Array, Uint8Array};
use serde::Serialize;
use undertone::taught::{Labels, Teaching};
use undertone::{Error, Model, Taught};
use undertone_nets::Backend;
use wasm_bindgen::prelude::*;

use crate::to_js;

/// The package's `Taught`.
#[derive(Serialize)]
struct Answer {
    #[serde(with = "serde_wasm_bindgen::preserve")]
    bytes: Uint8Array,
    labels: Vec<String>,
    accuracy: f32,
    skipped: Vec<usize>,
}

pub fn labels(labels: &[String]) -> Result<Labels, Error> {
    Labels::new(labels.iter().map(String::as_str))
}

/// Each embedding is a `Float32Array`, or null.
pub async fn teach(model: &Model<impl Backend>, names: &[String], embeddings: &Array) -> Result<JsValue, Error> {
    let embeddings: Vec<_> = embeddings.iter().map(|it| it.dyn_ref().map(Float32Array::to_vec)).collect();
    let Teaching { classifier, accuracy, skipped, .. } = model.teach(labels(names)?, &embeddings).await?;
    let labels = classifier.labels.clone();
    Ok(to_js(Answer { bytes: Taught::from(classifier).to_bytes()?.as_slice().into(), labels, accuracy, skipped }))
}
