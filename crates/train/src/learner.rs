//! A network under training: gradients of a batch, and the optimiser's step.

use anyhow::{Result, ensure};
use undertone::Model;
use undertone::spec::Spec;
use undertone_nets::{Backend, Core};

use crate::backend::Candle;
use crate::examples::Example;
use crate::loss::example_loss;
use crate::optimizer::{AdamW, Rates};
use crate::variables::{Tensors, Variables};

/// The weights, the networks over them, and the optimiser.
pub struct Learner {
    /// The weights.
    pub variables: Variables,
    /// The optimiser's state.
    pub optimizer: AdamW,
    /// The same weights without gradients or dropout, for dev rows.
    pub model: Model<Candle>,
    core: Core<Candle>,
}

impl Learner {
    /// Starts from the given weights and moments. Heads that `weights` lacks start from the seed.
    pub fn new(spec: &Spec, weights: Tensors, moments: &Tensors, backend: &Candle, seed: u64) -> Result<Self> {
        let mut variables = Variables::new(weights, backend.device(), seed);
        let core = Core::load(&mut variables, spec.core())?;
        let model = Model::new(spec.clone(), variables.untracked(), backend.with_dropout(0.0, 0))?;
        Ok(Self { optimizer: AdamW::new(&variables, moments)?, variables, model, core })
    }

    /// The batch's mean loss and its gradients.
    pub fn gradients(&self, backend: &Candle, batch: &[Example]) -> Result<(f32, Tensors)> {
        let rows: usize = batch.iter().map(|example| example.passage.rows()).sum();
        let (mut loss, mut total) = (0.0, Tensors::new());
        for part in batch.chunks(batch.len().div_ceil(rows.div_ceil(backend.batch_rows()))) {
            let passages: Vec<_> = part.iter().map(|example| example.passage.clone()).collect();
            let outputs = self.core.forward(backend, &passages)?;
            let logits = pollster::block_on(outputs.read(backend))?.split(&passages);
            let mut slopes = [Vec::new(), Vec::new(), Vec::new()];
            loss += part
                .iter()
                .zip(&logits)
                .map(|(example, logits)| example_loss(self.model.spec(), example, logits, &mut slopes))
                .sum::<f32>();
            ensure!(loss.is_finite(), "the loss is not a number");
            slopes.iter_mut().flatten().for_each(|slope| *slope /= batch.len() as f32);
            let heads = outputs.heads.iter().zip(slopes).filter_map(|(head, slopes)| Some((head.as_ref()?, slopes)));
            for (name, gradient) in backend.backward(heads.collect(), &self.variables)? {
                let sum = total.remove(&name).map_or(Ok(gradient.clone()), |earlier| earlier + gradient)?;
                total.insert(name, sum);
            }
        }
        Ok((loss / batch.len() as f32, total))
    }

    /// Trains on one batch, as step number `step`. Returns its mean loss.
    pub fn step(&mut self, backend: &Candle, batch: &[Example], step: usize, rates: Rates) -> Result<f32> {
        let (loss, gradients) = self.gradients(backend, batch)?;
        self.optimizer.step(&self.variables, &gradients, step, rates)?;
        Ok(loss)
    }
}
