//! A network under training: gradients of a batch, and the optimiser's step.

use anyhow::{Result, ensure};
use candle_core::{DType, Tensor, Var};
use undertone::Model;
use undertone::file::WORDS;
use undertone::spec::Spec;
use undertone_nets::{Backend, Core, Heads};

use crate::backend::Candle;
use crate::backend::variables::{Tensors, Variables};
use crate::examples::Example;
use crate::examples::loss::example_loss;
use crate::fitting::optimizer::{AdamW, Rates};

/// The weights, the networks over them, and the optimiser.
pub struct Learner {
    /// The weights.
    pub variables: Variables,
    /// The optimiser's state.
    pub optimizer: AdamW,
    /// The same weights without gradients or dropout, for dev rows.
    pub model: Model<Candle>,
    core: Core<Candle>,
    /// The network over the same weights without gradients, in which shifts are sought.
    frozen: Core<Candle>,
    /// The mean length of a word embedding.
    word_length: f32,
}

impl Learner {
    /// Starts from the given weights and moments. Heads that `weights` lacks start from the seed.
    pub fn new(spec: &Spec, weights: Tensors, moments: &Tensors, backend: &Candle, seed: u64) -> Result<Self> {
        let mut variables = Variables::new(weights, backend.device(), seed);
        let core = Core::load(&mut variables, spec.core())?;
        let frozen = Core::load(variables.untracked(), spec.core())?;
        let model = Model::new(spec.clone(), &mut variables, backend.with_dropout(0.0, 0))?;
        let word_length = variables.tensors()[WORDS].sqr()?.sum(1)?.sqrt()?.mean_all()?.to_scalar()?;
        Ok(Self { optimizer: AdamW::new(&variables, moments)?, variables, model, core, frozen, word_length })
    }

    /// The batch's mean loss and its gradients.
    pub fn gradients(&self, backend: &Candle, batch: &[Example]) -> Result<(f32, Tensors)> {
        let (mut loss, mut total) = (0.0, Tensors::new());
        for part in batch.chunks(batch.len().div_ceil(rows(batch).div_ceil(backend.batch_rows()))) {
            let adversarial = part.iter().any(|example| example.adversarial > 0.0);
            let shifted = adversarial.then(|| self.worst_shift(backend, part)).transpose()?;
            let backend = shifted.as_ref().unwrap_or(backend);
            let (part_loss, gradients) = self.pass(&self.core, backend, part, batch.len(), self.variables.trained())?;
            loss += part_loss;
            for (name, gradient) in gradients {
                let sum = total.remove(&name).map_or(Ok(gradient.clone()), |earlier| earlier + gradient)?;
                total.insert(name, sum);
            }
        }
        Ok((loss, total))
    }

    /// A backend that shifts each example along the gradient of its loss (Miyato et al. 2017).
    fn worst_shift(&self, backend: &Candle, examples: &[Example]) -> Result<Candle> {
        let width = self.model.spec().encoder.hidden_size;
        let probe = Var::zeros((rows(examples), width), DType::F32, backend.device())?;
        let probing = backend.shifted(probe.as_tensor().clone());
        let (_, gradients) = self.pass(&self.frozen, &probing, examples, 1, [("probe", &probe)].into_iter())?;
        let mut shift: Vec<f32> = gradients["probe"].flatten_all()?.to_vec1()?;
        let mut rest = &mut shift[..];
        for example in examples {
            let own = rest.split_off_mut(..example.passage.rows() * width).unwrap_or_default();
            let length = own.iter().map(|slope| slope * slope).sum::<f32>().sqrt().max(1e-12);
            own.iter_mut().for_each(|slope| *slope *= example.adversarial * self.word_length / length);
        }
        Ok(backend.shifted(Tensor::from_vec(shift, probe.shape(), backend.device())?))
    }

    /// The examples' summed loss over `count`, and its gradients.
    fn pass<'a>(
        &self,
        core: &Core<Candle>,
        backend: &Candle,
        examples: &[Example],
        count: usize,
        variables: impl Iterator<Item = (&'a str, &'a Var)>,
    ) -> Result<(f32, Tensors)> {
        let passages: Vec<_> = examples.iter().map(|example| example.passage.clone()).collect();
        let outputs = core.forward(backend, &passages)?;
        let logits = pollster::block_on(outputs.read(backend, &passages))?;
        let mut slopes = Heads::default();
        let loss: f32 = (examples.iter().zip(&logits))
            .map(|(example, logits)| example_loss(self.model.spec(), example, logits, &mut slopes))
            .sum();
        ensure!(loss.is_finite(), "the loss is not a number");
        let mean = |slopes: &Vec<f32>| slopes.iter().map(|slope| slope / count as f32).collect();
        let heads = outputs.heads.each().into_iter().zip(slopes.each());
        let heads = heads.filter_map(|(head, slopes)| Some((head.as_ref()?, mean(slopes))));
        Ok((loss / count as f32, backend.backward(heads.collect(), variables)?))
    }

    /// Trains on one batch, as step number `step`. Returns its mean loss.
    pub fn step(&mut self, backend: &Candle, batch: &[Example], step: usize, rates: Rates) -> Result<f32> {
        let (loss, gradients) = self.gradients(backend, batch)?;
        self.optimizer.step(&self.variables, &gradients, step, rates)?;
        Ok(loss)
    }
}

fn rows(examples: &[Example]) -> usize {
    examples.iter().map(|example| example.passage.rows()).sum()
}
