//! The training loop, with early stopping and checkpoints.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use undertone::Reader;
use undertone_data::Options;

use crate::backend::Candle;
use crate::base::Base;
use crate::checkpoint::{Checkpoint, State};
use crate::dataset::{self, Data, Set};
use crate::dev::{DevLogits, DevSet};
use crate::distil::Teachers;
use crate::examples::{Builder, Example};
use crate::heads::{self, Kind};
use crate::learner::Learner;
use crate::metrics::Scores;
use crate::progress::Progress;
use crate::recipe::Recipe;
use crate::schedule::{self, PATIENCE, Schedule};
use crate::variables::Tensors;
use crate::{atomic, export, pins, prepare};

const CHECKPOINT_EVERY: Duration = Duration::from_secs(120);

/// The files that the program carries.
#[derive(Clone, Copy)]
pub struct BuiltIn<'a> {
    /// The model to start from when the recipe names no base.
    pub core: &'a [u8],
    /// Its add-on for pictures.
    pub picture: &'a [u8],
    /// Its add-on for sarcasm.
    pub sarcasm: &'a [u8],
}

/// One training run.
pub struct Run<'a> {
    /// What to train.
    pub recipe: Recipe,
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
pub struct Outcome {
    /// Of the file that was written.
    pub exported: Vec<(String, Scores)>,
    /// Of the float weights that it was rounded from.
    pub float: Vec<(String, Scores)>,
    /// Whether a checkpoint holds those.
    pub has_checkpoint: bool,
}

impl Run<'_> {
    /// Where the run keeps its checkpoint.
    pub fn checkpoint_path(&self) -> PathBuf {
        self.output.with_added_extension("checkpoint")
    }

    /// Trains, and writes the model file.
    pub fn train(&self) -> Result<Outcome> {
        self.recipe.check()?;
        atomic::check(self.output)?;
        pins::check(&self.recipe, self.data.unwrap_or(Path::new(".")))?;
        let data = dataset::load(&self.recipe, &self.options, self.data)?;
        let (bytes, outcome) = match Kind::of(&self.recipe, &data)? {
            Some(kind) => heads::train(self, kind, &data)?,
            None => self.fine_tune(&data)?,
        };
        atomic::write(self.output, |file| Ok(file.write_all(&bytes)?))?;
        Ok(outcome)
    }

    /// Trains all of the base on the rows' text. Returns the model file.
    pub(crate) fn fine_tune(&self, data: &Data) -> Result<(Vec<u8>, Outcome)> {
        let (recipe, sets) = (&self.recipe, &data.sets[..]);
        let (mut base, word_bits) = prepare::open_base(recipe, data, &self.options, self.built_in.core)?;
        prepare::add_questions(&mut base, recipe, sets)?;
        let reader = Reader::new(base.spec.clone())?;
        let builder = Builder::new(&reader, recipe, sets);
        let mut checkpoint = self.start(base, word_bits, sets, &builder)?;
        let count = |rows: fn(&Set) -> usize| sets.iter().map(rows).sum::<usize>();
        eprintln!(
            "{} training rows, {} dev rows, {} pieces",
            count(|set| set.train.len()),
            count(|set| set.dev.len()),
            reader.spec().encoder.vocab_size
        );

        let mut float = None;
        if !checkpoint.state.finished {
            // On one of the pool's threads, so that each parallel step starts without a hand-over.
            float = rayon::scope(|_| self.fit(&mut checkpoint, sets, &builder))?;
        }
        let float = match float {
            Some(scores) => scores,
            None => {
                let learner = Learner::new(reader.spec(), checkpoint.chosen(), &Tensors::new(), &self.backend, 0)?;
                score(&learner, &mut checkpoint.state)?.1
            }
        };
        let (bytes, exported) = export::model_file(&checkpoint, None)?;
        Ok((bytes, Outcome { exported, float, has_checkpoint: true }))
    }

    /// The checkpoint to go on from: the saved one, or a new one at step 0.
    fn start(&self, base: Base, word_bits: usize, sets: &[Set], builder: &Builder) -> Result<Checkpoint> {
        let (fingerprint, path) = (fingerprint(&self.recipe, &base, sets)?, self.checkpoint_path());
        if self.resume && path.exists() {
            let checkpoint = Checkpoint::read(&path)?;
            let same = checkpoint.state.fingerprint == fingerprint;
            ensure!(
                same,
                "{} is from a run with other rows, settings or base; drop --resume to start over",
                path.display()
            );
            eprintln!("Resuming at step {}", checkpoint.state.step);
            return Ok(checkpoint);
        } else if self.resume {
            eprintln!("There is no {} to resume from; starting at the beginning", path.display());
        }
        let dev = sets.iter().map(|set| DevSet {
            name: set.name.clone(),
            examples: set.dev.iter().map(|row| builder.example(set, row, None)).filter(Example::is_useful).collect(),
        });
        let bits = (self.recipe.bits, word_bits);
        let (spec, guest_pieces, dev) = (base.spec, base.guest_pieces, dev.collect());
        let state = State { spec, fingerprint, step: 0, finished: false, best: None, bits, guest_pieces, dev };
        Ok(Checkpoint { state, weights: base.tensors, moments: Tensors::new(), best: Tensors::new() })
    }

    /// Runs the remaining steps. Returns the chosen weights' dev scores if this call computed them.
    fn fit(
        &self,
        checkpoint: &mut Checkpoint,
        sets: &[Set],
        builder: &Builder,
    ) -> Result<Option<Vec<(String, Scores)>>> {
        let (recipe, path) = (&self.recipe, self.checkpoint_path());
        let schedule = Schedule::new(recipe, sets);
        let (weights, moments) = (std::mem::take(&mut checkpoint.weights), std::mem::take(&mut checkpoint.moments));
        let mut learner = Learner::new(&checkpoint.state.spec, weights, &moments, &self.backend, recipe.seed)?;
        let teachers = Teachers::open(recipe, &checkpoint.state.spec)?;
        let mut progress = Progress::new(checkpoint.state.step, schedule.steps());
        let (mut saved, mut chosen) = (Instant::now(), None);
        let save = |checkpoint: &mut Checkpoint, learner: &Learner| {
            checkpoint.weights = learner.variables.tensors();
            checkpoint.moments =
                if checkpoint.state.finished { Tensors::new() } else { learner.optimizer.moments.clone() };
            checkpoint.write(&path).map(|()| Instant::now())
        };
        while !checkpoint.state.finished {
            let epoch = checkpoint.state.step / schedule.steps_an_epoch;
            for rows in
                schedule.epoch(epoch).chunks(recipe.batch_size).skip(checkpoint.state.step % schedule.steps_an_epoch)
            {
                if saved.elapsed() > CHECKPOINT_EVERY {
                    saved = save(checkpoint, &learner)?;
                }
                let step = checkpoint.state.step;
                let mut rng = schedule::rng(recipe.seed, [2, step, 0]);
                let batch =
                    rows.iter().map(|&(set, row)| builder.example(&sets[set], &sets[set].train[row], Some(&mut rng)));
                let mut batch: Vec<_> = batch.filter(Example::is_useful).collect();
                teachers.teach(&mut batch)?;
                if !batch.is_empty() {
                    let backend = self.backend.with_dropout(recipe.dropout, rng.u64(..)).coarse(recipe.coarse);
                    let loss = learner
                        .step(&backend, &batch, step, schedule.rates(step))
                        .with_context(|| stopped(step, &path))?;
                    progress.step(step + 1, loss, batch.iter().map(|example| example.passage.rows()).sum());
                }
                checkpoint.state.step += 1;
            }
            let (loss, scores) =
                score(&learner, &mut checkpoint.state).with_context(|| stopped(checkpoint.state.step, &path))?;
            progress.epoch(epoch + 1, loss, &scores);
            if recipe.epochs.is_some() {
                chosen = Some(scores);
            } else if checkpoint.state.best.is_none_or(|(_, best)| loss < best) {
                (checkpoint.state.best, checkpoint.best, chosen) =
                    (Some((epoch, loss)), learner.variables.snapshot()?, Some(scores));
            }
            let stale = checkpoint.state.best.is_some_and(|(best, _)| epoch >= best + PATIENCE);
            checkpoint.state.finished = stale || epoch + 1 == schedule.epochs;
            saved = save(checkpoint, &learner)?;
        }
        Ok(chosen)
    }
}

fn stopped(step: usize, checkpoint: &Path) -> String {
    let kept =
        if checkpoint.exists() { format!("; {} is left as it was", checkpoint.display()) } else { String::new() };
    format!("training stopped at step {step}{kept}. If the numbers overflowed, try a lower learning rate")
}

/// Calibrates the float weights, and returns their dev loss and scores.
fn score(learner: &Learner, state: &mut State) -> Result<(f32, Vec<(String, Scores)>)> {
    let logits = DevLogits::new(&learner.model, &state.dev)?;
    let loss = logits.calibrate(&mut state.spec);
    ensure!(loss.is_finite(), "the dev loss is not a number");
    Ok((loss, logits.scores(&state.spec)))
}

/// A hash of all that decides the weights. Where the files lie is left out.
fn fingerprint(recipe: &Recipe, base: &Base, sets: &[Set]) -> Result<u32> {
    let mut recipe = Recipe { base: None, checksums: None, ..recipe.clone() };
    recipe.files_mut().for_each(|file| *file = PathBuf::new());
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&serde_json::to_vec(&(recipe, &base.spec))?);
    for row in sets.iter().flat_map(|set| set.train.iter().chain(&set.dev)) {
        hasher.update(format!("{:?}", (&row.text, &row.lang, &row.label, &row.aspects)).as_bytes());
    }
    for tensor in base.tensors.values().filter(|tensor| tensor.rank() == 1) {
        hasher.update(bytemuck::cast_slice(&tensor.to_vec1::<f32>()?));
    }
    Ok(hasher.finalize())
}
