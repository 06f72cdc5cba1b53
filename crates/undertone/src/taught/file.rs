//! The file of what was taught: a model file's container, with a description of its own. It holds no text but names.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::corrections::{SENTIMENT_CLASSES, TOPIC_CLASSES};
use super::{Classifier, Correction, Linear, Taught};
use crate::file::{ModelFile, TAUGHT_SPEC, Writer};
use crate::{Code, Error, Result};

/// The version that this release writes.
const VERSION: u32 = 1;
/// Larger files are refused.
pub const MAX_TAUGHT_BYTES: u64 = 64 << 20;

#[derive(Deserialize)]
struct Version {
    version: u32,
}

#[derive(Serialize, Deserialize)]
struct Description {
    version: u32,
    /// Values in an embedding.
    width: usize,
    /// Empty without a classifier.
    labels: Vec<String>,
    limit: f32,
    sentiment: Option<Marks>,
    topics: Vec<(String, Marks)>,
}

/// The class of each marked text, by its key.
type Marks = BTreeMap<u64, usize>;

fn invalid(message: impl Into<String>) -> Error {
    Error::new(Code::InvalidTaught, message)
}

fn damaged() -> Error {
    invalid("the file of taught labels is damaged: it was cut short or changed")
}

/// Reads a file's tables, and checks their sizes.
struct Reader<'a> {
    file: ModelFile<'a>,
    width: usize,
}

impl Reader<'_> {
    fn rows(&self, name: &str, count: usize, width: usize) -> Result<Vec<Vec<f32>>> {
        // With larger values, sums could overflow.
        let is_sound = |values: &Vec<f32>| values.iter().all(|value| value.abs() < 1e9);
        let values = self.file.floats(name).ok().filter(|it| width > 0 && count.checked_mul(width) == Some(it.len()));
        Ok(values.filter(is_sound).ok_or_else(damaged)?.chunks(width).map(Vec::from).collect())
    }

    fn linear(&self, name: &str, classes: usize) -> Result<Linear> {
        let weights = self.rows(&format!("{name}.weight"), classes, self.width)?;
        Ok(Linear { weights, biases: self.rows(&format!("{name}.bias"), 1, classes)?.concat() })
    }

    fn correction(&self, name: &str, classes: usize, marks: Marks) -> Result<Correction> {
        let marks = Some(marks).filter(|marks| marks.values().all(|&class| class < classes)).ok_or_else(damaged)?;
        Ok(Correction { linear: self.linear(name, classes)?, marks })
    }

    fn classifier(&self, labels: Vec<String>, limit: f32) -> Result<Classifier> {
        let centres = self.rows("labels.centres", labels.len(), self.width)?;
        Ok(Classifier { linear: self.linear("labels", labels.len())?, centres, labels, limit })
    }
}

impl Taught {
    /// Refuses a file past [`MAX_TAUGHT_BYTES`], before it is read.
    pub fn check_size(bytes: u64) -> Result<()> {
        let message = || format!("it has {bytes} bytes; a file of taught labels has at most {MAX_TAUGHT_BYTES}");
        if bytes <= MAX_TAUGHT_BYTES { Ok(()) } else { Err(invalid(message())) }
    }

    /// Reads what [`Self::to_bytes`] wrote, in this release or an earlier one.
    pub fn open(bytes: &[u8]) -> Result<Self> {
        Self::check_size(bytes.len() as u64)?;
        let newer = || invalid("the file of taught labels is from a later release: upgrade undertone");
        let another = || invalid("this is no file of taught labels; `teach` writes those");
        let file = ModelFile::open(bytes).map_err(|error| match error.code {
            Code::NotAModel => another(),
            Code::UnsupportedModel => newer(),
            _ => damaged(),
        })?;
        if file.description::<Version>(TAUGHT_SPEC).map_err(|_| damaged())?.ok_or_else(another)?.version > VERSION {
            return Err(newer());
        }
        let description = file.description(TAUGHT_SPEC).ok().flatten();
        let Description { width, labels, limit, sentiment, topics, .. } = description.ok_or_else(damaged)?;
        let reader = Reader { file, width };
        let topic = |(at, (name, marks))| Ok((name, reader.correction(&format!("topics.{at}"), TOPIC_CLASSES, marks)?));
        Ok(Self {
            classifier: (!labels.is_empty()).then(|| reader.classifier(labels, limit)).transpose()?,
            sentiment: sentiment.map(|marks| reader.correction("sentiment", SENTIMENT_CLASSES, marks)).transpose()?,
            topics: topics.into_iter().enumerate().map(topic).collect::<Result<_>>()?,
        })
    }

    /// The file's bytes.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut writer = Writer::default();
        for (name, Linear { weights, biases }) in self.functions() {
            writer.floats(&format!("{name}.weight"), &weights.concat());
            writer.floats(&format!("{name}.bias"), biases);
        }
        let classifier = self.classifier.as_ref();
        classifier.inspect(|it| writer.floats("labels.centres", &it.centres.concat()));
        let description = Description {
            version: VERSION,
            width: self.width(),
            labels: classifier.map(|it| it.labels.clone()).unwrap_or_default(),
            limit: classifier.map_or(0.0, |it| it.limit),
            sentiment: self.sentiment.as_ref().map(|it| it.marks.clone()),
            topics: self.topics.iter().map(|(name, it)| (name.clone(), it.marks.clone())).collect(),
        };
        writer.describe(TAUGHT_SPEC, &description)?;
        writer.finish()
    }

    /// All that it has learned, by its name in the file.
    fn functions(&self) -> impl Iterator<Item = (String, &Linear)> {
        let labels = self.classifier.iter().map(|it| ("labels".into(), &it.linear));
        let topics = self.topics.iter().enumerate().map(|(at, (_, it))| (format!("topics.{at}"), &it.linear));
        labels.chain(self.sentiment.iter().map(|it| ("sentiment".into(), &it.linear))).chain(topics)
    }

    /// How many values the embeddings have that it was taught on.
    pub fn width(&self) -> usize {
        self.functions().next().map_or(0, |(_, linear)| linear.weights[0].len())
    }
}
