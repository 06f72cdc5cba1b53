//! Each network's trainer, and what they all work with.

pub(crate) mod core;
pub(crate) mod detector;
pub(crate) mod frozen;
pub(crate) mod picture;
pub(crate) mod sarcasm;
pub(crate) mod transfer;

use std::path::Path;

use undertone_data::Options;

use crate::backend::Candle;
use crate::bases::origin::BuiltIn;
use crate::recipe::Recipe;
use crate::scoring::metrics::Scores;

/// One training run.
pub struct Run<'a> {
    /// What to train.
    pub recipe: Recipe,
    /// The file that it came from, if any.
    pub recipe_file: Option<&'a Path>,
    /// How its files are read.
    pub options: Options,
    /// A folder of sets, whose dev and test texts are kept out of training.
    pub data: Option<&'a Path>,
    /// The shipped model.
    pub built_in: BuiltIn<'a>,
    /// Where the training happens.
    pub backend: Candle,
    /// The model file to write. The checkpoint goes beside it.
    pub output: &'a Path,
    /// Whether to go on from the checkpoint.
    pub resume: bool,
}

/// Dev scores by task and set.
#[derive(Default)]
pub struct Outcome {
    /// Of the file that was written.
    pub exported: Vec<(String, Scores)>,
    /// Of the float weights that it was rounded from.
    pub float: Vec<(String, Scores)>,
    /// Whether a checkpoint holds those.
    pub has_checkpoint: bool,
    /// What else its user should know of the file.
    pub notes: Vec<String>,
}
