//! Trains a network over frozen states, and rounds and calibrates it.

use std::ops::Range;

use anyhow::{Context, Result};
use fastrand::Rng;
use rayon::prelude::*;
use undertone::file::{ModelFile, Uploader};
use undertone::spec::{Task, fit_temperature};
use undertone_cpu::Cpu;
use undertone_data::Row;
use undertone_nets::{Backend, Weights};

use super::{Setting, Trained};
use crate::backend::Candle;
use crate::backend::variables::{Tensors, Variables};
use crate::examples::Answer;
use crate::examples::loss::{class_loss, loss_at};
use crate::files::rounding::{Bits, round};
use crate::fitting::optimizer::AdamW;
use crate::fitting::{self, Course, Examined, Learned, Step, Student, schedule};
use crate::networks::Outcome;
use crate::scoring::dev::judge;
use crate::scoring::metrics::Scores;
use crate::sets::Set;

/// One thing to judge, with its right answer.
pub(crate) struct Case<I> {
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

/// What one pass works with.
pub(crate) struct Pass<'a> {
    pub backend: &'a Candle,
    pub variables: &'a Variables,
    /// The share of the run that is done.
    pub done: f32,
    pub rng: &'a mut Rng,
}

/// A network, and how rows become its inputs.
pub(crate) trait Head: Sync {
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
        pass: Pass,
    ) -> Result<(f32, Tensors)> {
        let logits = self.logits(network, pass.backend, &cases.iter().map(|case| &case.input).collect::<Vec<_>>())?;
        let (loss, slopes) = supervise(cases, &logits.to_vec2()?);
        Ok((loss, pass.backend.backward(vec![(&logits, slopes)], pass.variables.trained())?))
    }

    /// What to print after an epoch, besides the dev scores.
    fn note(&self) -> Option<String> {
        None
    }
}

/// The cases' mean loss, and its slope at each of their logits.
pub(crate) fn supervise<I>(cases: &[Case<I>], outputs: &[Vec<f32>]) -> (f32, Vec<f32>) {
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

struct HeadStudent<'a, H: Head> {
    setting: Setting<'a>,
    head: &'a H,
    variables: Variables,
    optimizer: AdamW,
    network: H::Network<Candle>,
    /// The same weights without gradients, for dev rows.
    untracked: H::Network<Candle>,
}

impl<H: Head> Student for HeadStudent<'_, H> {
    fn learn(&mut self, rows: &[(&Set, &Row)], step: Step) -> Result<Option<Learned>> {
        let (head, recipe) = (self.head, self.setting.recipe);
        let cases = rows.par_iter().enumerate().map(|(index, (set, row))| {
            head.cases(set, row, Some(&mut schedule::rng(recipe.seed, [3, step.number, index])))
        });
        let cases: Vec<_> = cases.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
        if cases.is_empty() {
            return Ok(None);
        }
        let rng = &mut schedule::rng(recipe.seed, [2, step.number, 0]);
        let backend = &self.setting.run.backend.with_dropout(recipe.dropout, rng.u64(..));
        let pass = Pass { backend, variables: &self.variables, done: step.done, rng };
        let (loss, gradients) = head.gradients(&self.network, &cases, pass)?;
        self.optimizer.step(&self.variables, &gradients, step.number, step.rates)?;
        Ok(Some(Learned { loss, tokens: cases.iter().map(|case| case.tokens).sum() }))
    }

    fn examine(&mut self) -> Result<Examined> {
        let Setting { run, data, .. } = self.setting;
        let dev = Judged::new(self.head, &self.untracked, &run.backend, &data.sets, |set| &set.dev)?;
        let (temperature, loss) = dev.calibrate();
        Ok(Examined { loss, scores: dev.scores(self.head, temperature) })
    }

    fn variables(&self) -> &Variables {
        &self.variables
    }

    fn note(&self) -> Option<String> {
        self.head.note()
    }
}

/// Trains a network from `start`. Returns it rounded, with its temperature.
pub(crate) fn train_head<H: Head>(setting: Setting, head: &H, start: Tensors) -> Result<(Trained, f32)> {
    let (recipe, sets) = (setting.recipe, &setting.data.sets);
    let mut variables = Variables::new(start, setting.run.backend.device(), recipe.seed);
    let (network, untracked) = (head.load(&mut variables)?, head.load(variables.untracked())?);
    let optimizer = AdamW::new(&variables, &Tensors::new())?;
    let (mut student, mut course) =
        (HeadStudent { setting, head, variables, optimizer, network, untracked }, Course::default());
    let float = fitting::fit(&mut student, &mut course, recipe, sets)?.context("no epoch was trained")?;
    let chosen = student.variables.tensors().into_iter().chain(course.best).collect();
    let writer = round(&chosen, Bits::linear(recipe.bits))?;
    let (bytes, cpu) = (writer.finish()?, Cpu::default());
    let rounded = head.load(&mut Uploader { file: &ModelFile::open(&bytes)?, backend: &cpu })?;
    let dev = Judged::new(head, &rounded, &cpu, sets, |set| &set.dev)?;
    let (temperature, _) = dev.calibrate();
    let test = Judged::new(head, &rounded, &cpu, sets, |set| &set.test)?.scores(head, temperature);
    let outcome = Outcome { exported: dev.scores(head, temperature), float, ..Outcome::default() };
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
