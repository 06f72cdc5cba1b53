//! The parts of a recipe for the language detector and the language packs.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use undertone::text::Script;

/// The language detector. It learns each row's `lang`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DetectorRecipe {
    /// Rows of its table.
    pub buckets: usize,
    /// Values in a row.
    pub width: usize,
    /// Bits a value.
    pub bits: usize,
    /// The share of rows of which only a few words are read.
    pub cropped: f32,
    /// How likely other languages must be before a text of one, two or more words is refused.
    pub refusal: Vec<f32>,
    /// JSON Lines files on which it is scored.
    pub dev: Vec<PathBuf>,
}

/// How a model is split.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PacksRecipe {
    /// The hub name or folder of the model's own base, from which further pieces are taken.
    pub words: String,
    /// The detector's file. It tells which of those pieces suit a language.
    pub detector: PathBuf,
    /// The sarcasm add-on, which is written again with its pieces' new ids.
    pub sarcasm: Option<PathBuf>,
    /// The language that needs no pack.
    pub core: String,
    /// The others.
    pub languages: Vec<PackRecipe>,
}

/// One pack.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PackRecipe {
    /// The `lang` of its rows.
    pub language: String,
    /// What it is written in.
    pub script: Script,
    /// The most pieces in it.
    pub pieces: usize,
    /// Whether words of several pieces or syllables are sought in its rows.
    #[serde(default)]
    pub compounds: bool,
}
