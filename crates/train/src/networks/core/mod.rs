//! Trains the core: all of the base, on the rows' text, with checkpoints.

pub(crate) mod export;
mod keeping;
pub(crate) mod learner;
mod probe;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use undertone::spec::Task;
use undertone::{Model, Prompter};
use undertone_cpu::Cpu;
use undertone_data::Row;

use super::{Outcome, Run};
use crate::backend::variables::{Tensors, Variables};
use crate::bases::{Base, origin, prepare};
use crate::examples::Builder;
use crate::examples::teachers::Teachers;
use crate::files::checkpoint::{Checkpoint, Position, State};
use crate::files::rounding::Bits;
use crate::fitting::{Course, Examined, Learned, Step, Student, fit, schedule};
use crate::messages::tell;
use crate::recipe::Recipe;
use crate::scoring::dev::{DevLogits, DevSet};
use crate::sets::{Data, Set, has_text};
use keeping::{Kept, Skill};
use learner::Learner;
use probe::Probe;

struct CoreStudent<'a> {
    run: &'a Run<'a>,
    state: State,
    learner: Learner,
    builder: Builder<'a>,
    teachers: Teachers<'a>,
    dev: Vec<DevSet>,
}

/// Returns the model file.
pub(crate) fn train(run: &Run, data: &Data) -> Result<(Vec<u8>, Outcome)> {
    let (recipe, sets) = (&run.recipe, &data.sets[..]);
    let origin_file = origin::open(recipe, data, run.built_in)?;
    let (mut base, bits) = prepare::open_base(recipe, data, &run.options, origin_file.as_deref())?;
    let origin = origin_file.as_deref().map(|bytes| Model::open(bytes, Cpu::default())).transpose()?;
    prepare::add_questions(&mut base, recipe, sets, origin.is_some())?;
    let probe = origin.as_ref().map(|origin| Probe::fit(origin, &base.spec, recipe, sets)).transpose()?.flatten();
    if let Some(probe) = &probe {
        probe::install(&probe.start, &mut base.spec, &mut base.tensors)?;
    }
    let untrained = (base.spec.clone(), base.tensors.clone());
    let prompter = Prompter::new(base.spec.clone())?;
    let Checkpoint { state, weights, moments, best } = start(run, base, bits, sets)?;
    let count = |rows: fn(&Set) -> usize| sets.iter().map(rows).sum::<usize>();
    let (rows, dev_rows) = (count(|set| set.train.len()), count(|set| set.dev.len()));
    tell(&format!("{rows} training rows, {dev_rows} dev rows, {} pieces", state.spec.encoder.vocab_size));

    let builder = Builder::new(&prompter, recipe, sets).rehearsing(origin.is_some());
    let dev_set = |set: &Set| DevSet {
        name: set.name.clone(),
        examples: set.dev.iter().filter(|row| has_text(row)).flat_map(|row| builder.examples(set, row, None)).collect(),
    };
    let mut course = Course { position: state.position, best };
    let mut student = CoreStudent {
        run,
        learner: Learner::new(&state.spec, weights, &moments, &run.backend, recipe.seed)?,
        teachers: Teachers::open(recipe, &state.spec, origin.as_ref())?,
        dev: sets.iter().map(dev_set).collect(),
        builder,
        state,
    };
    drop(moments);
    // On one of the pool's threads, so that each parallel step starts without a hand-over.
    let float = rayon::scope(|_| fit(&mut student, &mut course, recipe, sets))?;
    let mut checkpoint = student.checkpoint(&course);
    let float = match float {
        Some(scores) => scores,
        None => {
            student.learner = Learner::new(prompter.spec(), checkpoint.chosen(), &Tensors::new(), &run.backend, 0)?;
            student.examine()?.scores
        }
    };
    let (mut bytes, exported) = export::calibrated(&mut checkpoint, &student.dev)?;
    let mut outcome = Outcome { exported, float, has_checkpoint: true, notes: Vec::new() };

    let tasks = sets.iter().flat_map(|set| set.labels.keys()).map(|&task| Skill::Question(task));
    let taught: Vec<_> = tasks.chain(recipe.embedding.as_ref().map(|_| Skill::Embedding)).collect();
    let may_stay = recipe.epochs.is_none() && taught.iter().all(|&skill| skill == Skill::Question(Task::Sentiment));
    let unbeaten = probe.filter(|it| may_stay && outcome.exported.last().is_none_or(|(_, all)| !it.is_beaten_by(all)));
    if let Some((probe, origin_file)) = unbeaten.zip(origin_file) {
        let teaching = probe.of_all_rows()?;
        (checkpoint.state.spec, checkpoint.weights, checkpoint.best) = (untrained.0, untrained.1, Tensors::new());
        probe::install(&teaching, &mut checkpoint.state.spec, &mut checkpoint.weights)?;
        bytes = probe::file(&origin_file, &checkpoint.state.spec, &checkpoint.weights, bits)?;
        let note = "Training did not clearly beat `teach` on these rows, so the model holds what that learns.";
        let exported = vec![("sentiment, cross-validated".into(), probe::scores(&teaching))];
        outcome = Outcome { exported, float: Vec::new(), notes: vec![note.into()], ..outcome };
    }
    if let Some(origin) = &origin {
        let kept = Kept::find(origin, &bytes, &taught, sets, run.built_in)?;
        kept.apply(origin, &mut checkpoint)?;
        bytes = export::with_questions_of(&checkpoint, &bytes)?;
        outcome.notes.extend(kept.notes());
    }
    checkpoint.write(&Checkpoint::beside(run.output))?;
    Ok((bytes, outcome))
}

/// The checkpoint to go on from: the saved one, or a new one at step 0.
fn start(run: &Run, base: Base, bits: Bits, sets: &[Set]) -> Result<Checkpoint> {
    let (fingerprint, path) = (fingerprint(&run.recipe, &base, sets)?, Checkpoint::beside(run.output));
    if run.resume && path.exists() {
        let checkpoint = Checkpoint::read(&path)?;
        ensure!(
            checkpoint.state.fingerprint == fingerprint,
            "{} is from a run with other rows, settings or base, or from another release; delete it to start over",
            path.display()
        );
        tell(&format!("Resuming at step {}", checkpoint.state.position.step));
        return Ok(checkpoint);
    } else if run.resume {
        tell(&format!("There is no {} to resume from; starting at the beginning", path.display()));
    } else if Checkpoint::is_one(&path) {
        let Position { step, finished, .. } = Checkpoint::read(&path)?.state.position;
        ensure!(
            finished,
            "{} holds an unfinished run of {step} steps; pass --resume to go on, or delete it to start over",
            path.display()
        );
    }
    let Base { spec, tensors, guest_pieces } = base;
    let state = State { spec, fingerprint, position: Position::default(), bits, guest_pieces, dev: None };
    Ok(Checkpoint { state, weights: tensors, moments: Tensors::new(), best: Tensors::new() })
}

impl CoreStudent<'_> {
    fn checkpoint(&self, Course { position, best }: &Course) -> Checkpoint {
        Checkpoint {
            state: State { position: *position, ..self.state.clone() },
            weights: self.learner.variables.tensors(),
            moments: if position.finished { Tensors::new() } else { self.learner.optimizer.moments.clone() },
            best: best.clone(),
        }
    }
}

impl Student for CoreStudent<'_> {
    fn learn(&mut self, rows: &[(&Set, &Row)], step: Step) -> Result<Option<Learned>> {
        let recipe = &self.run.recipe;
        let mut rng = schedule::rng(recipe.seed, [2, step.number, 0]);
        let rows = rows.iter().filter(|(_, row)| has_text(row));
        let mut batch: Vec<_> = rows.flat_map(|(set, row)| self.builder.examples(set, row, Some(&mut rng))).collect();
        if batch.is_empty() {
            return Ok(None);
        }
        self.teachers.teach(&mut batch)?;
        let backend = self.run.backend.with_dropout(recipe.dropout, rng.u64(..)).coarse(recipe.coarse);
        let loss = self.learner.step(&backend, &batch, step.number, step.rates)?;
        Ok(Some(Learned { loss, tokens: batch.iter().map(|example| example.passage.rows()).sum() }))
    }

    fn examine(&mut self) -> Result<Examined> {
        let logits = DevLogits::new(&self.learner.model, &self.dev)?;
        Ok(Examined { loss: logits.calibrate(&mut self.state.spec), scores: logits.scores(&self.state.spec) })
    }

    fn variables(&self) -> &Variables {
        &self.learner.variables
    }

    fn save(&mut self, course: &Course) -> Result<()> {
        self.checkpoint(course).write(&Checkpoint::beside(self.run.output))
    }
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
