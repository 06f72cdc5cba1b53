//! The training loop of a network over frozen states, with early stopping, rounding and calibration.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use rayon::prelude::*;
use undertone::file::{ModelFile, Uploader};
use undertone::spec::Task;
use undertone_cpu::Cpu;
use undertone_data::Row;
use undertone_nets::{Backend, Weights};

use super::{Job, Trained};
use crate::dataset::Set;
use crate::dev::{fit_temperature, judge};
use crate::examples::Answer;
use crate::loss::{class_loss, loss_at};
use crate::metrics::Scores;
use crate::optimizer::{AdamW, Rates};
use crate::progress::Progress;
use crate::run::Outcome;
use crate::schedule::{self, PATIENCE, Schedule};
use crate::{Candle, Tensors, Variables, export};

/// One thing to judge, with its right answer.
pub(super) struct Case<I> {
    pub input: I,
    pub answer: Answer,
    /// Where its classes are among the network's logits.
    pub classes: Range<usize>,
    /// Logits that are added to the network's. May be empty.
    pub prior: Vec<f32>,
    /// Rows of states that it has.
    pub tokens: usize,
}

impl<I> Case<I> {
    fn logits(&self, output: &[f32]) -> Vec<f32> {
        let prior = self.prior.iter().chain(std::iter::repeat(&0.0));
        output[self.classes.clone()].iter().zip(prior).map(|(own, prior)| own + prior).collect()
    }
}

/// What one step works with.
pub(super) struct Step<'a> {
    pub backend: &'a Candle,
    pub variables: &'a Variables,
    /// The share of the run that is done.
    pub done: f32,
    pub rng: &'a mut Rng,
}

/// A network, and how rows become its inputs.
pub(super) trait Head: Sync {
    type Network<B: Backend>;
    type Input: Send + Sync;

    fn load<B: Backend>(&self, weights: &mut impl Weights<B>) -> Result<Self::Network<B>>;

    fn labels(&self, task: Task) -> Vec<String>;

    /// With a generator, cases for training, which may vary; without, for scoring.
    fn cases(&self, set: &Set, row: &Row, rng: Option<&mut Rng>) -> Result<Vec<Case<Self::Input>>>;

    /// A row of logits for each input.
    fn logits<B: Backend>(&self, network: &Self::Network<B>, backend: &B, inputs: &[&Self::Input]) -> Result<B::Rows>;

    /// A batch's mean loss and its gradients.
    fn gradients(
        &self,
        network: &Self::Network<Candle>,
        cases: &[Case<Self::Input>],
        step: Step,
    ) -> Result<(f32, Tensors)> {
        let logits = self.logits(network, step.backend, &cases.iter().map(|case| &case.input).collect::<Vec<_>>())?;
        let (loss, slopes) = supervise(cases, &logits.to_vec2()?);
        Ok((loss, step.backend.backward(vec![(&logits, slopes)], step.variables.trained())?))
    }

    /// What to print after an epoch, besides the dev scores.
    fn note(&self) -> Option<String> {
        None
    }
}

/// The cases' mean loss, and its slope at each of their logits.
pub(super) fn supervise<I>(cases: &[Case<I>], outputs: &[Vec<f32>]) -> (f32, Vec<f32>) {
    let (mut total, mut slopes) = (0.0, Vec::new());
    for (case, output) in cases.iter().zip(outputs) {
        let ((loss, gradient), share) =
            (class_loss(&case.logits(output), &case.answer), case.answer.weight / cases.len() as f32);
        let mut row = vec![0.0; output.len()];
        row[case.classes.clone()].iter_mut().zip(gradient).for_each(|(slope, gradient)| *slope = share * gradient);
        total += share * loss;
        slopes.extend(row);
    }
    (total, slopes)
}

/// Trains a network from `start` at these peak rates. Returns it rounded, with its temperature.
pub(super) fn fit<H: Head>(job: Job, head: &H, start: Tensors, [encoder, heads]: [f32; 2]) -> Result<(Trained, f32)> {
    let (recipe, sets, backend) = (job.recipe, &job.data.sets, &job.run.backend);
    let mut variables = Variables::new(start, backend.device(), recipe.seed);
    let (network, untracked) = (head.load(&mut variables)?, head.load(variables.untracked())?);
    let (mut optimizer, schedule) = (AdamW::new(&variables, &Tensors::new())?, Schedule::new(recipe, sets));
    let (mut progress, mut number, mut best) = (Progress::new(0, schedule.steps()), 0, None::<(usize, f32, _, _)>);
    for epoch in 0..schedule.epochs {
        for rows in schedule.epoch(epoch).chunks(recipe.batch_size) {
            let cases = rows.par_iter().enumerate().map(|(index, &(set, row))| {
                head.cases(&sets[set], &sets[set].train[row], Some(&mut schedule::rng(recipe.seed, [3, number, index])))
            });
            let cases: Vec<_> = cases.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
            if !cases.is_empty() {
                let rng = &mut schedule::rng(recipe.seed, [2, number, 0]);
                let (backend, done) =
                    (&backend.with_dropout(recipe.dropout, rng.u64(..)), number as f32 / schedule.steps() as f32);
                let (loss, gradients) =
                    head.gradients(&network, &cases, Step { backend, variables: &variables, done, rng })?;
                let factor = schedule.factor(number);
                let rates = Rates { encoder: encoder * factor, heads: heads * factor, decay: recipe.weight_decay };
                (optimizer.step(&variables, &gradients, number, rates))
                    .with_context(|| format!("training stopped at step {number}; try a lower learning rate"))?;
                progress.step(number + 1, loss, cases.iter().map(|case| case.tokens).sum());
            }
            number += 1;
        }
        let dev = Judged::new(head, &untracked, backend, sets, |set| &set.dev)?;
        let (temperature, loss) = dev.calibrate();
        ensure!(loss.is_finite(), "the dev loss is not a number");
        let scores = dev.scores(head, temperature);
        progress.epoch(epoch + 1, loss, &scores);
        head.note().inspect(|note| progress.note(note));
        match &best {
            Some((at, least, ..)) if recipe.epochs.is_none() && loss >= *least && epoch >= at + PATIENCE => break,
            Some((_, least, ..)) if recipe.epochs.is_none() && loss >= *least => {}
            _ => best = Some((epoch, loss, scores, variables.snapshot()?)),
        }
    }
    let (.., float, weights) = best.context("no epoch was trained")?;
    let writer = export::round(&weights, (recipe.bits, 8))?;
    let (bytes, cpu) = (writer.finish()?, Cpu::default());
    let rounded = head.load(&mut Uploader { file: &ModelFile::open(&bytes)?, backend: &cpu })?;
    let dev = Judged::new(head, &rounded, &cpu, sets, |set| &set.dev)?;
    let (temperature, _) = dev.calibrate();
    let test = Judged::new(head, &rounded, &cpu, sets, |set| &set.test)?.scores(head, temperature);
    let outcome = Outcome { exported: dev.scores(head, temperature), float, has_checkpoint: false };
    Ok((Trained { writer, outcome, test }, temperature))
}

/// The answer and the logits of each case.
type Outputs = Vec<(Answer, Vec<f32>)>;

/// Each set's name and outputs.
struct Judged<'a>(Vec<(&'a str, Outputs)>);

impl<'a> Judged<'a> {
    fn new<H: Head, B: Backend>(
        head: &H,
        network: &H::Network<B>,
        backend: &B,
        sets: &'a [Set],
        rows: fn(&Set) -> &Vec<Row>,
    ) -> Result<Self> {
        let mut judged = Vec::new();
        for set in sets {
            let mut answers = Vec::new();
            for rows in rows(set).chunks(32) {
                let cases = rows.par_iter().map(|row| head.cases(set, row, None)).collect::<Result<Vec<_>>>()?;
                let cases: Vec<_> = cases.into_iter().flatten().collect();
                if !cases.is_empty() {
                    let output =
                        head.logits(network, backend, &cases.iter().map(|case| &case.input).collect::<Vec<_>>())?;
                    let output = pollster::block_on(backend.read(&[&output]))?.concat();
                    let outputs = output.chunks(output.len() / cases.len());
                    answers.extend(
                        cases.iter().zip(outputs).map(|(case, output)| (case.answer.clone(), case.logits(output))),
                    );
                }
            }
            judged.push((set.name.as_str(), answers));
        }
        Ok(Self(judged))
    }

    /// The best temperature, and the mean weighted loss at it. Cases without weight take no part.
    fn calibrate(&self) -> (f32, f32) {
        let cases = || self.0.iter().flat_map(|(_, cases)| cases).filter(|(answer, _)| answer.weight > 0.0);
        let temperature =
            fit_temperature(|temperature| cases().map(|(answer, logits)| loss_at(temperature, logits, answer)).sum());
        let loss: f32 = cases().map(|(answer, logits)| answer.weight * loss_at(temperature, logits, answer)).sum();
        (temperature, loss / cases().map(|(answer, _)| answer.weight).sum::<f32>().max(f32::MIN_POSITIVE))
    }

    fn scores(&self, head: &impl Head, temperature: f32) -> Vec<(String, Scores)> {
        let mut scores = Vec::new();
        for task in [Task::Sentiment, Task::Term, Task::Sarcasm] {
            for (name, cases) in &self.0 {
                let cases = cases.iter().filter(|(answer, _)| answer.task == task);
                let judgements: Vec<_> =
                    cases.map(|(answer, logits)| judge(head.labels(task), answer, logits, temperature)).collect();
                scores.extend(
                    (!judgements.is_empty()).then(|| (format!("{}, {name}", task.name()), Scores::new(&judgements))),
                );
            }
        }
        scores
    }
}
