//! Checkpoints: float weights, the optimiser's moments and the run's progress in one safetensors file. None of a run's
//! rows is in it.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use candle_core::{Device, Tensor};
use serde::{Deserialize, Serialize};
use undertone::spec::Spec;

use super::atomic;
use super::rounding::Bits;
use crate::backend::variables::Tensors;

const METADATA: (&str, &str) = ("undertone", "checkpoint");

/// All of a run that is not a tensor.
#[derive(Clone, Serialize, Deserialize)]
pub struct State {
    /// The model under training, with the temperatures of its latest calibration.
    pub spec: Spec,
    /// A hash of the recipe, the base and the rows, so that only the same run resumes.
    pub fingerprint: u32,
    /// How far it has come.
    #[serde(flatten)]
    pub position: Position,
    /// How it is rounded.
    pub bits: Bits,
    /// How many pieces, at the vocabulary's end, are trained with but left out of the model file.
    #[serde(default)]
    pub guest_pieces: usize,
    /// Release 0.1.0 kept dev examples here in place of temperatures. They are read to export it, and never written.
    #[serde(default, skip_serializing)]
    pub dev: Option<serde_json::Value>,
}

/// How far a run has come.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Position {
    /// Steps taken.
    pub step: usize,
    /// Whether training has ended.
    pub finished: bool,
    /// Under early stopping, the best epoch so far.
    pub best: Option<BestEpoch>,
}

/// The epoch with the least dev loss.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct BestEpoch {
    /// Its number, from 0.
    pub epoch: usize,
    /// That loss.
    pub loss: f32,
}

/// A run, saved.
pub struct Checkpoint {
    /// Its progress.
    pub state: State,
    /// The weights now.
    pub weights: Tensors,
    /// The optimiser's moments. Empty once training has ended.
    pub moments: Tensors,
    /// Under early stopping, the trained weights of the best epoch.
    pub best: Tensors,
}

impl Checkpoint {
    /// Where the run that writes this model keeps its checkpoint.
    pub fn beside(output: &Path) -> PathBuf {
        output.with_added_extension("checkpoint")
    }

    /// Whether the file starts as a checkpoint does.
    pub fn is_one(path: &Path) -> bool {
        let opening = format!(r#"{{"__metadata__":{{"{}":"{}""#, METADATA.0, METADATA.1);
        let mut start = vec![0; 8 + opening.len()];
        std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && start.ends_with(opening.as_bytes())
    }

    /// Replaces the file in one step.
    pub fn write(&self, path: &Path) -> Result<()> {
        let state = Tensor::new(serde_json::to_vec(&self.state)?, &Device::Cpu)?;
        let groups = [("weights", &self.weights), ("moments", &self.moments), ("best", &self.best)];
        let named = groups
            .into_iter()
            .flat_map(|(group, tensors)| tensors.iter().map(move |(name, tensor)| (format!("{group}/{name}"), tensor)));
        let bytes = safetensors::serialize(
            named.chain([("state".into(), &state)]),
            Some([(METADATA.0.into(), METADATA.1.into())].into()),
        )?;
        atomic::write(path, &bytes)
    }

    /// Reads the file.
    pub fn read(path: &Path) -> Result<Self> {
        let attempt = || -> Result<Self> {
            let mut tensors = candle_core::safetensors::load(path, &Device::Cpu)?;
            let state = serde_json::from_slice(
                &tensors.remove("state").context("it holds no training state")?.to_vec1::<u8>()?,
            )?;
            let group = |group: &str| {
                tensors
                    .iter()
                    .filter_map(|(name, tensor)| Some((name.strip_prefix(group)?.into(), tensor.clone())))
                    .collect()
            };
            Ok(Self { state, weights: group("weights/"), moments: group("moments/"), best: group("best/") })
        };
        attempt().with_context(|| format!("could not read the checkpoint {}", path.display()))
    }

    /// The weights that the run would export.
    pub fn chosen(&self) -> Tensors {
        self.weights.clone().into_iter().chain(self.best.clone()).collect()
    }
}
