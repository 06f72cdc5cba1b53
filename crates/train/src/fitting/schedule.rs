//! Which rows each step sees, and at what rate. All of it follows from the recipe and the step's number, which is what
//! lets a resumed run reach the same weights.

use fastrand::Rng;
use undertone_data::Row;

use super::Step;
use crate::fitting::optimizer::Rates;
use crate::recipe::Recipe;
use crate::sets::Set;

/// A generator for one purpose within a run.
pub(crate) fn rng(seed: u64, purpose: [usize; 3]) -> Rng {
    Rng::with_seed(purpose.iter().fold(seed, |seed, &part| Rng::with_seed(seed).u64(..) ^ part as u64))
}

pub(crate) struct Schedule<'a> {
    recipe: &'a Recipe,
    sets: &'a [Set],
    pub steps_an_epoch: usize,
    pub epochs: usize,
}

fn rows_an_epoch(set: &Set) -> usize {
    (set.train.len() as f64 * set.recipe.share).ceil() as usize
}

impl<'a> Schedule<'a> {
    pub fn new(recipe: &'a Recipe, sets: &'a [Set]) -> Self {
        let steps_an_epoch = sets.iter().map(rows_an_epoch).sum::<usize>().div_ceil(recipe.batch_size);
        // Early stopping's limit: a small file needs more passes to make enough steps.
        let epochs = recipe.epochs.unwrap_or_else(|| 130usize.div_ceil(steps_an_epoch).clamp(4, 20));
        Self { recipe, sets, steps_an_epoch, epochs }
    }

    pub fn steps(&self) -> usize {
        self.steps_an_epoch * self.epochs
    }

    /// The set and row of each example of an epoch. A set whose share is not whole goes on where it stopped.
    pub fn epoch(&self, epoch: usize) -> Vec<(&'a Set, &'a Row)> {
        let mut rows = Vec::new();
        for (index, set) in self.sets.iter().enumerate() {
            let (first, length) = (epoch * rows_an_epoch(set), set.train.len());
            let passes = (first / length..).flat_map(|pass| {
                let mut order: Vec<usize> = (0..length).collect();
                rng(self.recipe.seed, [0, index, pass]).shuffle(&mut order);
                order
            });
            rows.extend(passes.skip(first % length).take(rows_an_epoch(set)).map(|row| (set, &set.train[row])));
        }
        rng(self.recipe.seed, [1, epoch, 0]).shuffle(&mut rows);
        rows
    }

    /// The rates rise to their peaks in the warm-up, and then fall to zero.
    pub fn step(&self, number: usize) -> Step {
        let (middle, warmup) = ((number as f32 + 0.5) / self.steps() as f32, self.recipe.warmup);
        let factor = (middle / warmup).min((1.0 - middle) / (1.0 - warmup));
        let rates = Rates {
            encoder: self.recipe.learning_rate * factor,
            heads: self.recipe.head_learning_rate * factor,
            decay: self.recipe.weight_decay,
        };
        Step { number, done: number as f32 / self.steps() as f32, rates }
    }
}
