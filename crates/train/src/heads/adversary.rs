//! The Wasserstein critic's side of cross-lingual training.

use std::collections::VecDeque;

use anyhow::Result;
use candle_core::Tensor;
use undertone_nets::transfer::Critic;

use crate::optimizer::{AdamW, Rates};
use crate::{Candle, Tensors, Variables};

/// The critic's steps for each of the network's. They take the features of that many latest batches.
const STEPS: usize = 5;
const CLIP: f32 = 0.01;
const RATES: Rates = Rates { encoder: 0.0, heads: 5e-4, decay: 0.0 };

pub(super) struct Adversary {
    critic: Critic<Candle>,
    variables: Variables,
    optimizer: AdamW,
    /// Features, and how many of their rows are of the labelled language.
    recent: VecDeque<(Tensor, usize)>,
    steps: usize,
    /// A running mean of the distance.
    pub distance: f32,
}

/// The slope of the distance, the labelled rows' mean score less the others', at each score.
fn slopes(labelled: usize, all: usize, factor: f32) -> Vec<f32> {
    (0..all)
        .map(|row| if row < labelled { factor / labelled as f32 } else { -factor / (all - labelled) as f32 })
        .collect()
}

impl Adversary {
    pub fn new(backend: &Candle, width: usize, seed: u64) -> Result<Self> {
        let mut variables = Variables::new(Tensors::new(), backend.device(), seed);
        let critic = Critic::load(&mut variables, width)?;
        let optimizer = AdamW::new(&variables, &Tensors::new())?;
        Ok(Self { critic, variables, optimizer, recent: VecDeque::new(), steps: 0, distance: 0.0 })
    }

    /// Trains the critic to tell a batch's first `labelled` rows from the rest. Then scores the batch on `backend`'s
    /// tape, and returns the scores with the slopes that shrink `weight` times the distance.
    pub fn oppose(
        &mut self,
        backend: &Candle,
        features: &Tensor,
        labelled: usize,
        weight: f32,
    ) -> Result<(Tensor, Vec<f32>)> {
        self.recent.push_front((features.detach(), labelled));
        self.recent.truncate(STEPS);
        let own = backend.with_dropout(0.0, 0);
        for (features, labelled) in self.recent.iter().rev() {
            let scores = self.critic.forward(&own, features)?;
            let gradients =
                own.backward(vec![(&scores, slopes(*labelled, features.dim(0)?, -1.0))], &self.variables)?;
            self.optimizer.step(&self.variables, &gradients, self.steps, RATES)?;
            self.steps += 1;
            for (_, variable) in self.variables.trained() {
                crate::optimizer::clip(variable, CLIP)?;
            }
        }
        let (scores, rows) = (self.critic.forward(backend, features)?, features.dim(0)?);
        let distance: f32 =
            scores.flatten_all()?.to_vec1::<f32>()?.iter().zip(slopes(labelled, rows, 1.0)).map(|(a, b)| a * b).sum();
        self.distance += 0.05 * (distance - self.distance);
        Ok((scores, slopes(labelled, rows, weight)))
    }
}
