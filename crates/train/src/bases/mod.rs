//! The model that training starts from: a BERT-family one by hub name or folder, or one of our own files.

pub(crate) mod compounds;
mod hub;
mod hugging_face;
pub(crate) mod origin;
pub(crate) mod prepare;
pub(crate) mod timm;
pub(crate) mod verbalizer;
pub(crate) mod vocabulary;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use undertone::file::ModelFile;
use undertone::spec::Spec;

use crate::backend::variables::Tensors;
use crate::files::checkpoint::Checkpoint;
use crate::files::rounding::floats;
use hub::Repository;

/// The masked-word head's bias for each piece, where the base has one.
pub(crate) const WORD_BIAS: &str = "cls.predictions.bias";

/// Float weights with their description. A hub model has no questions yet.
pub struct Base {
    /// What the weights are.
    pub spec: Spec,
    /// The weights, by this project's names.
    pub tensors: Tensors,
    /// How many pieces, at the vocabulary's end, are trained with but left out of the model file.
    pub guest_pieces: usize,
}

impl Base {
    /// Opens a model file, a checkpoint, a Hugging Face folder, or a hub name.
    pub fn open(source: &str) -> Result<Self> {
        let path = Path::new(source);
        if Checkpoint::is_one(path) {
            Checkpoint::read(path).map(|checkpoint| Self::from_checkpoint(&checkpoint))
        } else if path.exists() && !path.is_dir() {
            Self::from_model_file(&std::fs::read(path)?)
        } else {
            let imported = Repository::open(source).and_then(|repository| hugging_face::import(&repository));
            imported.map(|(spec, tensors)| Self { spec, tensors, guest_pieces: 0 })
        }
        .with_context(|| format!("could not start from {source}"))
    }

    /// Takes the weights that the checkpoint's run would export.
    pub fn from_checkpoint(checkpoint: &Checkpoint) -> Self {
        let state = &checkpoint.state;
        Self { spec: state.spec.clone(), tensors: checkpoint.chosen(), guest_pieces: state.guest_pieces }
    }

    /// Takes the rounded weights of one of our model files as floats.
    pub fn from_model_file(bytes: &[u8]) -> Result<Self> {
        let spec = undertone::Model::open(bytes, undertone_cpu::Cpu::default())?.spec().clone();
        ensure!(spec.transfer.is_none(), "a cross-lingual model cannot be trained further");
        Ok(Self { spec, tensors: floats(&ModelFile::open(bytes)?)?, guest_pieces: 0 })
    }

    /// Whether this is one of our own models, whose vocabulary is already chosen.
    pub fn is_ours(&self) -> bool {
        !self.spec.questions.is_empty()
    }
}
