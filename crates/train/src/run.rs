//! A run from its files to its model file: chooses the network, trains it, and writes it safely.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use undertone::file::{EXTENDS, ModelFile};
use undertone::spec::Task;

use crate::bases::origin;
use crate::files::atomic::{self, Claim};
use crate::files::checkpoint::Checkpoint;
use crate::networks::frozen::{Frozen, Setting, Trained};
use crate::networks::{Outcome, Run, core, detector, picture, sarcasm, transfer};
use crate::packing;
use crate::recipe::{Recipe, pins};
use crate::scoring::metrics::Scores;
use crate::sets::{self, Data};

/// A network that is trained over a frozen model.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Network {
    Picture,
    Sarcasm,
    Transfer,
}

impl Network {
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

    /// The model under the network. A picture network of the user's own sits on a core that has learned their labels.
    pub fn freeze(self, run: &Run, data: &Data) -> Result<Frozen> {
        Frozen::new(match (self, &run.recipe.base) {
            (Self::Transfer, _) => transfer::base(run, data)?,
            (Self::Picture, _) if !run.recipe.add_on => core::train(run, data)?.0,
            (_, base) => origin::open(&run.recipe, data, run.built_in)?.with_context(|| {
                format!(
                    "{} is no model file; this network needs one of ours under it",
                    base.as_deref().unwrap_or_default()
                )
            })?,
        })
    }

    pub fn train(self, setting: Setting) -> Result<Trained> {
        // On one of the pool's threads, so that each parallel step starts without a hand-over.
        rayon::scope(|_| match self {
            Self::Picture => picture::train(setting),
            Self::Sarcasm => sarcasm::train(setting),
            Self::Transfer => transfer::train(setting),
        })
    }
}

/// Fails if the model has learned nothing on any task.
fn refuse_useless(scores: &[(String, Scores)]) -> Result<()> {
    let Some((_, Scores { accuracy, majority, count, .. })) = scores.first() else { return Ok(()) };
    ensure!(
        scores.iter().any(|(_, scores)| scores.beats_majority()),
        "no model was written: on {count} held-out answers it is right {:.0}% of the time, which is no better than always \
         giving the commonest label ({:.0}%). Check that --column and --label-column are right, join labels that mean the \
         same with --map, or add rows",
        100.0 * accuracy,
        100.0 * majority
    );
    Ok(())
}

impl Run<'_> {
    /// Trains, and writes the model file.
    pub fn train(&self) -> Result<Outcome> {
        let mut recipe = self.recipe.clone();
        let models = [&self.recipe.base, &self.recipe.soft_teacher].into_iter().flatten().map(Path::new);
        let inputs: Vec<_> =
            recipe.files_mut().map(|file| file.as_path()).chain(models).chain(self.recipe_file).collect();
        atomic::refuse_overwriting(&[self.output, &Checkpoint::beside(self.output)], &inputs)?;
        let _claim = Claim::new(self.output)?;
        let data = self.load()?;
        let (bytes, outcome) = if let Some(detector) = &self.recipe.detector {
            detector::train(detector, &self.recipe, &data)?
        } else if let Some(packs) = &self.recipe.packs {
            packing::split(self, packs, &data)?
        } else if let Some(network) = Network::of(&self.recipe, &data)? {
            self.train_over_frozen(network, &data)?
        } else {
            core::train(self, &data)?
        };
        if self.recipe_file.is_none() {
            refuse_useless(&outcome.exported)?;
        }
        atomic::write(self.output, &bytes)?;
        Ok(outcome)
    }

    /// Checks the recipe, and reads its sets.
    pub(crate) fn load(&self) -> Result<Data> {
        self.recipe.check()?;
        pins::check(&self.recipe, self.data.unwrap_or(Path::new(".")))?;
        sets::load(&self.recipe, &self.options, self.data)
    }

    fn train_over_frozen(&self, network: Network, data: &Data) -> Result<(Vec<u8>, Outcome)> {
        let frozen = &network.freeze(self, data)?;
        let Trained { mut writer, outcome, .. } =
            network.train(Setting { run: self, recipe: &self.recipe, data, frozen })?;
        let core = ModelFile::open(&frozen.bytes)?;
        match network {
            Network::Transfer => {}
            _ if self.recipe.add_on => writer.describe(EXTENDS, &core.core_id())?,
            Network::Picture => writer.copy(&core, |name| !name.starts_with("picture.")),
            Network::Sarcasm => writer.copy(&core, |name| !name.starts_with("sarcasm.")),
        }
        Ok((writer.finish()?, outcome))
    }
}
