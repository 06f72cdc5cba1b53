//! Trains the networks that sit on a frozen encoder: for pictures, for sarcasm, and across languages.
//!
//! The encoder's states are computed once, with the rounded weights that will ship, so epochs are short.

mod adversary;
mod cotraining;
mod fit;
mod frozen;
mod lda;
mod lexicon;
mod picture;
mod sarcasm;
pub(crate) mod study;
pub(crate) mod timm;
mod transfer;

use anyhow::{Context, Result, ensure};
use undertone::file::{EXTENDS, ModelFile, Writer};
use undertone::spec::Task;

use crate::dataset::Data;
use crate::metrics::Scores;
use crate::recipe::Recipe;
use crate::run::{Outcome, Run};
use frozen::Frozen;

/// Which network a run trains.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Picture,
    Sarcasm,
    Transfer,
}

impl Kind {
    /// `None` for a run that fine-tunes the base on text.
    pub fn of(recipe: &Recipe, data: &Data) -> Result<Option<Self>> {
        let rows = || data.sets.iter().flat_map(|set| set.train.iter().chain(&set.dev));
        if recipe.transfer.is_some() {
            Ok(Some(Self::Transfer))
        } else if data.sets.iter().all(|set| set.labels.keys().eq([&Task::Sarcasm])) {
            Ok(Some(Self::Sarcasm))
        } else if recipe.picture.is_some() && rows().any(|row| row.image.is_some()) {
            for row in rows() {
                row.image
                    .as_deref()
                    .map(undertone_data::posts::find_picture)
                    .transpose()
                    .with_context(|| format!("line {}", row.line))?;
            }
            Ok(Some(Self::Picture))
        } else {
            ensure!(!recipe.add_on, "an add-on needs rows with pictures, or rows labelled for sarcasm");
            Ok(None)
        }
    }
}

/// What a network is trained on.
#[derive(Clone, Copy)]
struct Job<'a> {
    run: &'a Run<'a>,
    /// The run's recipe, or a study's variant of it.
    recipe: &'a Recipe,
    data: &'a Data,
    frozen: &'a Frozen,
}

/// A trained network.
struct Trained {
    /// Its rounded weights and its description.
    writer: Writer,
    outcome: Outcome,
    /// The rounded network's scores on the sets' test rows.
    test: Vec<(String, Scores)>,
}

impl Job<'_> {
    fn train(self, kind: Kind) -> Result<Trained> {
        // On one of the pool's threads, so that each parallel step starts without a hand-over.
        rayon::scope(|_| match kind {
            Kind::Picture => picture::train(self),
            Kind::Sarcasm => sarcasm::train(self),
            Kind::Transfer => transfer::train(self),
        })
    }
}

/// The model under the network. A picture network of the user's own sits on a core that has learned their labels.
fn freeze(run: &Run, kind: Kind, data: &Data) -> Result<Frozen> {
    Frozen::new(match (kind, &run.recipe.base) {
        (Kind::Transfer, _) => transfer::base(run, data)?,
        (Kind::Picture, _) if !run.recipe.add_on => run.fine_tune(data)?.0,
        (_, None) => run.built_in.core.into(),
        (_, Some(path)) => std::fs::read(path)
            .with_context(|| format!("{path} is no model file; this network needs one of ours under it"))?,
    })
}

/// Trains the network, and returns the model file.
pub(crate) fn train(run: &Run, kind: Kind, data: &Data) -> Result<(Vec<u8>, Outcome)> {
    let frozen = freeze(run, kind, data)?;
    let Trained { mut writer, outcome, .. } = Job { run, recipe: &run.recipe, data, frozen: &frozen }.train(kind)?;
    let core = ModelFile::open(&frozen.bytes)?;
    match kind {
        Kind::Transfer => {}
        _ if run.recipe.add_on => writer.describe(EXTENDS, &core.id())?,
        Kind::Picture => writer.copy(&core, |name| !name.starts_with("picture.")),
        Kind::Sarcasm => writer.copy(&core, |name| !name.starts_with("sarcasm.")),
    }
    Ok((writer.finish()?, outcome))
}
