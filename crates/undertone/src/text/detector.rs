//! Names a text's language, by a linear model over hashed runs of letters (Joulin et al. 2017).
//!
//! It knows many more languages than the models read, so that it can tell Catalan from Spanish, and Persian from Arabic.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use undertone_nets::{Quantized, softmax};

use super::{Sample, Script};
use crate::file::ModelFile;
use crate::{Error, Result, dot};

/// The names of its description and of its table in its file.
pub const DETECTOR_SPEC: &str = "detector.spec";
/// See [`DETECTOR_SPEC`].
pub const DETECTOR_TABLE: &str = "detector.features.weight";

static BUILT_IN: LazyLock<Detector> = LazyLock::new(|| {
    Detector::open(include_bytes!("../../../../models/detector.safetensors"))
        .expect("a test opens the built-in detector")
});

/// A language that the detector can tell.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Language {
    /// Its ISO 639-1 code.
    pub code: String,
    /// What it is written in.
    pub script: Script,
    /// Its row of the output layer.
    pub weights: Vec<f32>,
    /// See `weights`.
    pub bias: f32,
}

/// All of a detector but its table.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DetectorSpec {
    /// What it can tell.
    pub languages: Vec<Language>,
    /// How likely the unwanted languages must be together before a text of one, two or more words is refused. The last
    /// holds for all longer texts.
    pub refusal: Vec<f32>,
}

/// A text's likeliest language.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Guess<'a> {
    /// Its code.
    pub language: &'a str,
    /// Its probability.
    pub chance: f32,
}

/// A trained detector.
pub struct Detector {
    spec: DetectorSpec,
    table: Quantized<'static>,
}

/// The row of a feature in a table of this many.
pub fn bucket(feature: u32, rows: usize) -> usize {
    ((u64::from(feature.wrapping_mul(0x9e37_79b9)) * rows as u64) >> 32) as usize
}

impl Sample {
    /// What the sum of its features' rows is multiplied by. A longer text is surer, but not in proportion.
    pub fn scale(&self) -> f32 {
        (self.features.len().max(1) as f32).sqrt().recip()
    }
}

impl Detector {
    /// The one that is part of the library, so that every model's results name their language.
    pub fn built_in() -> &'static Self {
        &BUILT_IN
    }

    /// Opens a detector's file.
    pub fn open(bytes: &[u8]) -> Result<Self> {
        let file = ModelFile::open(bytes)?;
        let spec = file.description(DETECTOR_SPEC)?.ok_or_else(|| Error::damaged("it holds no detector"))?;
        Ok(Self { spec, table: file.matrix(DETECTOR_TABLE)?.to_owned() })
    }

    /// The probability of each language that is written in the sample's script.
    pub fn guesses(&self, sample: &Sample) -> Vec<Guess<'_>> {
        let mut sums = vec![0.0; self.table.columns()];
        sample.features.iter().for_each(|&feature| self.table.add_row(bucket(feature, self.table.rows()), &mut sums));
        let languages = || self.spec.languages.iter().filter(|language| language.script == sample.script);
        let logits: Vec<_> = languages().map(|it| it.bias + sample.scale() * dot(&it.weights, &sums)).collect();
        languages().zip(softmax(&logits, 1.0)).map(|(it, chance)| Guess { language: &it.code, chance }).collect()
    }

    /// The likeliest of the `wanted` languages, or `None` if the sample is in another.
    pub fn detect(&self, sample: &Sample, wanted: impl Fn(&str) -> bool) -> Option<Guess<'_>> {
        let (ours, others): (Vec<_>, Vec<_>) = self.guesses(sample).into_iter().partition(|it| wanted(it.language));
        let refusal = self.spec.refusal.get(sample.words - 1).or(self.spec.refusal.last())?;
        let best = ours.into_iter().max_by(|a, b| a.chance.total_cmp(&b.chance));
        best.filter(|_| others.iter().map(|it| it.chance).sum::<f32>() < *refusal)
    }
}
