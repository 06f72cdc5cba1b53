//! The one training loop, with early stopping.

pub(crate) mod optimizer;
mod progress;
pub(crate) mod schedule;

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use undertone_data::Row;

use crate::backend::variables::{Tensors, Variables};
use crate::files::checkpoint::{BestEpoch, Position};
use crate::recipe::Recipe;
use crate::scoring::metrics::Scores;
use crate::sets::Set;
use optimizer::Rates;
use progress::Progress;
use schedule::Schedule;

/// Early stopping ends a run after this many epochs without a better dev loss.
const PATIENCE: usize = 2;
const SAVE_EVERY: Duration = Duration::from_secs(120);

/// One step of a run.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    /// From 0.
    pub number: usize,
    /// The share of the run that is done.
    pub done: f32,
    pub rates: Rates,
}

/// What a step has learned from.
pub(crate) struct Learned {
    /// The batch's mean loss.
    pub loss: f32,
    pub tokens: usize,
}

/// How the weights do on the dev rows.
pub(crate) struct Examined {
    /// The mean loss after calibration.
    pub loss: f32,
    /// By task and set.
    pub scores: Vec<(String, Scores)>,
}

/// How far a run has come, and the weights of its best epoch under early stopping.
#[derive(Default)]
pub(crate) struct Course {
    pub position: Position,
    pub best: Tensors,
}

/// A network that the loop can train.
pub(crate) trait Student {
    /// Learns from a batch. `None` if its rows teach nothing.
    fn learn(&mut self, rows: &[(&Set, &Row)], step: Step) -> Result<Option<Learned>>;

    fn examine(&mut self) -> Result<Examined>;

    fn variables(&self) -> &Variables;

    /// What to print after an epoch, besides the dev scores.
    fn note(&self) -> Option<String> {
        None
    }

    /// Keeps an unfinished run, so that it can go on from here.
    fn save(&mut self, _course: &Course) -> Result<()> {
        Ok(())
    }
}

/// Runs the steps that remain of `course`. Returns the dev scores of the weights that the run keeps, if it has seen them.
pub(crate) fn fit(
    student: &mut impl Student,
    course: &mut Course,
    recipe: &Recipe,
    sets: &[Set],
) -> Result<Option<Vec<(String, Scores)>>> {
    let schedule = Schedule::new(recipe, sets);
    let (mut progress, mut saved) = (Progress::new(course.position.step, schedule.steps()), Instant::now());
    let stopped =
        |step| format!("training stopped at step {step}. If the numbers overflowed, try a lower learning rate");
    let mut kept = None;
    while !course.position.finished {
        let (epoch, taken) =
            (course.position.step / schedule.steps_an_epoch, course.position.step % schedule.steps_an_epoch);
        for rows in schedule.epoch(epoch).chunks(recipe.batch_size).skip(taken) {
            if saved.elapsed() > SAVE_EVERY {
                saved = student.save(course).map(|()| Instant::now())?;
            }
            let number = course.position.step;
            if let Some(Learned { loss, tokens }) =
                student.learn(rows, schedule.step(number)).with_context(|| stopped(number))?
            {
                progress.step(number + 1, loss, tokens);
            }
            course.position.step += 1;
        }
        let Examined { loss, scores } = student.examine().with_context(|| stopped(course.position.step))?;
        ensure!(loss.is_finite(), "{}: the dev loss is not a number", stopped(course.position.step));
        progress.epoch(epoch + 1, loss, &scores);
        student.note().inspect(|note| progress.note(note));
        if recipe.epochs.is_some() {
            kept = Some(scores);
        } else if course.position.best.is_none_or(|best| loss < best.loss) {
            (course.position.best, course.best) = (Some(BestEpoch { epoch, loss }), student.variables().snapshot()?);
            kept = Some(scores);
        }
        let stale = course.position.best.is_some_and(|best| epoch >= best.epoch + PATIENCE);
        course.position.finished = stale || epoch + 1 == schedule.epochs;
        if !course.position.finished {
            saved = student.save(course).map(|()| Instant::now())?;
        }
    }
    Ok(kept)
}
