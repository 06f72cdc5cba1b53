//! What the verbs answer. The fields serialise as the package and the command show them.

use serde::{Serialize, Serializer};

use crate::spec::{Class, argmax};
use crate::text::Legibility;

/// The label of a text in which there was nothing to read.
pub const UNKNOWN: &str = "unknown";
/// The label of a named aspect that the text does not speak of.
pub const ABSENT: &str = "absent";

/// A label with the evidence for it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Verdict {
    /// The likeliest class, [`UNKNOWN`] or [`ABSENT`].
    pub label: String,
    /// P(positive) − P(negative), where the classes are polarities or stars.
    /// `None` for other classes, and without probabilities.
    pub score: Option<f32>,
    /// Each class's probability, in the model's order.
    /// `None` for [`UNKNOWN`] and [`ABSENT`].
    #[serde(serialize_with = "as_map")]
    #[cfg_attr(test, ts(type = "Record<string, number> | null"))]
    pub probabilities: Option<Vec<(String, f32)>>,
}

fn as_map<S: Serializer>(pairs: &Option<Vec<(String, f32)>>, serializer: S) -> Result<S::Ok, S::Error> {
    match pairs {
        Some(pairs) => serializer.collect_map(pairs.iter().map(|(label, probability)| (label, probability))),
        None => serializer.serialize_none(),
    }
}

impl Verdict {
    pub(crate) fn reserved(label: &str) -> Self {
        Self { label: label.into(), score: None, probabilities: None }
    }

    /// The verdict for classes with these weights, which need not add up to 1. [`ABSENT`] takes no part.
    pub(crate) fn new(classes: &[Class], weights: &[f32]) -> Self {
        let present = || classes.iter().zip(weights.iter().copied()).filter(|(class, _)| class.label != ABSENT);
        let total: f32 = present().map(|(_, weight)| weight).sum();
        let (labels, shares): (Vec<_>, Vec<_>) = present().map(|(class, p)| (class.label.clone(), p / total)).unzip();
        Self {
            label: labels[argmax(&shares)].clone(),
            score: present().map(|(class, p)| Some(f32::from(class.polarity?) * p / total)).sum(),
            probabilities: Some(labels.into_iter().zip(shares).collect()),
        }
    }
}

/// A part of the caller's string.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Span {
    /// What the offsets select.
    pub text: String,
    /// First offset.
    pub start: usize,
    /// One past the last.
    pub end: usize,
}

/// A sentence judged on its own.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Sentence {
    /// Where it stands.
    #[serde(flatten)]
    pub span: Span,
    /// Its label.
    #[serde(flatten)]
    pub verdict: Verdict,
}

/// A word and its pull on the result.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Word {
    /// Where it stands.
    #[serde(flatten)]
    pub span: Span,
    /// The log-odds that it carries in its context: of positive against negative, or, where the classes are no
    /// polarities, of the text's label against the rest.
    pub weight: f32,
}

/// A part of a picture, in its own pixels.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Region {
    /// The left edge.
    pub x: u32,
    /// The top edge.
    pub y: u32,
    /// Its width.
    pub width: u32,
    /// Its height.
    pub height: u32,
    /// Its share of the attention that the question paid to all regions.
    pub weight: f32,
}

/// The answer of `sarcasm`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Sarcasm {
    /// `sincere`, `sarcastic` or [`UNKNOWN`].
    pub label: String,
    /// Each label's probability.
    /// `None` for [`UNKNOWN`].
    #[serde(serialize_with = "as_map")]
    #[cfg_attr(test, ts(type = "Record<string, number> | null"))]
    pub probabilities: Option<Vec<(String, f32)>>,
    /// Its language.
    #[serde(flatten)]
    pub legibility: Legibility,
}

/// The answer of `classify`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Classification {
    /// The likeliest of the taught labels and `"other"`, or [`UNKNOWN`].
    pub label: String,
    /// The probability of each of those.
    /// `None` for [`UNKNOWN`].
    #[serde(serialize_with = "as_map")]
    #[cfg_attr(test, ts(type = "Record<string, number> | null"))]
    pub probabilities: Option<Vec<(String, f32)>>,
    /// Its language.
    #[serde(flatten)]
    pub legibility: Legibility,
}

/// The answer of `sentiment`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Sentiment {
    /// The whole text's label.
    #[serde(flatten)]
    pub verdict: Verdict,
    /// Its language.
    #[serde(flatten)]
    pub legibility: Legibility,
    /// Each sentence, if asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub sentences: Option<Vec<Sentence>>,
    /// Whether one sentence is clearly positive and another clearly negative, if sentences were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub mixed: Option<bool>,
    /// Each word's weight, if asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub words: Option<Vec<Word>>,
    /// Where the model looked, if it judged a picture too.
    /// Heaviest first.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub regions: Option<Vec<Region>>,
}

/// One judged aspect.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Aspect {
    /// What the offsets select, or the name that was asked where there are none.
    pub term: String,
    /// The name that was asked, if any. It differs from `term` when the text spells it in another way.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub name: Option<String>,
    /// First offset; `None` for an aspect that is implied, absent or in the title.
    pub start: Option<usize>,
    /// One past the last.
    pub end: Option<usize>,
    /// Its label.
    #[serde(flatten)]
    pub verdict: Verdict,
    /// The words that carry its sentiment.
    pub opinions: Vec<Span>,
    /// For a topic that is present: the clause that shows it best.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub clause: Option<Span>,
    /// Where the model looked, if it judged a picture too.
    /// Heaviest first.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub regions: Option<Vec<Region>>,
}

/// The answer of `aspects`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Aspects {
    /// In the order asked, or in the text's order when the model found them.
    pub aspects: Vec<Aspect>,
    /// Its language.
    #[serde(flatten)]
    pub legibility: Legibility,
}

/// The answer of `embed`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Embedding {
    /// A vector of length 1; `None` where there was nothing to read.
    pub embedding: Option<Vec<f32>>,
    /// Its language.
    #[serde(flatten)]
    pub legibility: Legibility,
}
