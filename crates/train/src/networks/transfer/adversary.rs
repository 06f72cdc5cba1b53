//! The Wasserstein critic's side of cross-lingual training.

use std::collections::VecDeque;

use anyhow::Result;
use candle_core::Tensor;
use undertone_nets::softmax;
use undertone_nets::transfer::Critic;

use crate::backend::Candle;
use crate::backend::variables::{Tensors, Variables};
use crate::fitting::optimizer::{AdamW, Rates, clip};

/// The critic's steps for each of the network's. They take the features of that many latest batches.
const STEPS: usize = 5;
const CLIP: f32 = 0.01;
const RATES: Rates = Rates { encoder: 0.0, heads: 5e-4, decay: 0.0 };

pub(super) struct Adversary {
    critic: Critic<Candle>,
    variables: Variables,
    optimizer: AdamW,
    /// Features, and each row's share in the distance.
    recent: VecDeque<(Tensor, Vec<f32>)>,
    /// Running means of each class's probability in the unlabelled rows.
    mix: Vec<f32>,
    steps: usize,
    /// A running mean of the distance.
    pub distance: f32,
}

impl Adversary {
    pub fn new(backend: &Candle, width: usize, seed: u64) -> Result<Self> {
        let mut variables = Variables::new(Tensors::new(), backend.device(), seed);
        let critic = Critic::load(&mut variables, width)?;
        let optimizer = AdamW::new(&variables, &Tensors::new())?;
        Ok(Self { critic, variables, optimizer, recent: VecDeque::new(), mix: Vec::new(), steps: 0, distance: 0.0 })
    }

    /// Notes the mix of classes in some unlabelled rows' logits. That ends before the critic starts, which would otherwise
    /// confirm its own effect.
    pub fn observe(&mut self, others: &[Vec<f32>]) {
        for probabilities in others.iter().map(|logits| softmax(logits, 1.0)) {
            self.mix.resize(probabilities.len(), 1.0 / probabilities.len() as f32);
            self.mix
                .iter_mut()
                .zip(probabilities)
                .for_each(|(mean, probability)| *mean += 0.002 * (probability - *mean));
        }
    }

    /// Each row's factor in the distance: the labelled rows' mean score less the others'.
    ///
    /// The labelled rows are weighed to the others' mix of classes (Tachet des Combes et al. 2020). Else a language with
    /// more complaints could only be matched by turning some into praise.
    fn shares(&self, classes: &[usize], others: usize) -> Vec<f32> {
        let weight = |class: &usize| self.mix[*class] / classes.iter().filter(|other| *other == class).count() as f32;
        let total: f32 = classes.iter().map(weight).sum();
        let labelled = classes.iter().map(|class| weight(class) / total);
        labelled.chain(std::iter::repeat_n(-1.0 / others as f32, others)).collect()
    }

    /// Trains the critic to tell a batch's first rows, which have these `classes`, from the unlabelled rest. Then scores
    /// the batch on `backend`'s tape, and returns the scores with the distance's slopes.
    pub fn oppose(&mut self, backend: &Candle, features: &Tensor, classes: &[usize]) -> Result<(Tensor, Vec<f32>)> {
        let shares = self.shares(classes, features.dim(0)? - classes.len());
        self.recent.push_front((features.detach(), shares.clone()));
        self.recent.truncate(STEPS);
        let own = backend.with_dropout(0.0, 0);
        for (features, shares) in self.recent.iter().rev() {
            let (scores, slopes) = (self.critic.forward(&own, features)?, shares.iter().map(|share| -share).collect());
            self.optimizer.step(
                &self.variables,
                &own.backward(vec![(&scores, slopes)], self.variables.trained())?,
                self.steps,
                RATES,
            )?;
            self.steps += 1;
            self.variables.trained().try_for_each(|(_, variable)| clip(variable, CLIP))?;
        }
        let scores = self.critic.forward(backend, features)?;
        let distance: f32 = scores.flatten_all()?.to_vec1::<f32>()?.iter().zip(&shares).map(|(a, b)| a * b).sum();
        self.distance += 0.05 * (distance - self.distance);
        Ok((scores, shares))
    }
}
