//! Records the fused operations of a pass, and runs their backward passes in reverse.
//!
//! Candle's own backward pass zeroes a tensor for every gradient and adds to it on a pool of spinning threads, which
//! took a sixth of a step. Here a gradient is moved into place, and added to only where a value was used twice.

use std::collections::{HashMap, HashSet};

use candle_core::{Result, Shape, Tensor, TensorId};
use rayon::prelude::*;

use super::{accumulate, view};

/// An operation on `N` row-major tensors.
pub(crate) trait Operation<const N: usize>: Send + 'static {
    /// What the backward pass needs from the forward one.
    type Saved: Send;

    fn forward(&self, inputs: [&[f32]; N]) -> (Vec<f32>, Self::Saved);

    /// Each input's gradient, or `None` where it has none.
    fn backward(&self, inputs: [&[f32]; N], saved: Self::Saved, gradient: Vec<f32>) -> [Option<Vec<f32>>; N];
}

pub(super) type Gradients = HashMap<TensorId, Vec<f32>>;
type Step = Box<dyn FnOnce(&mut Gradients) -> Result<()> + Send>;

/// The operations so far that depend on a variable.
#[derive(Default)]
pub(crate) struct Tape {
    steps: Vec<Step>,
    outputs: HashSet<TensorId>,
}

impl Tape {
    /// Whether a gradient flows into the tensor.
    pub fn tracks(&self, tensor: &Tensor) -> bool {
        tensor.is_variable() || self.outputs.contains(&tensor.id())
    }

    /// From the gradients of some outputs to those of the variables.
    pub fn backward(self, seeds: impl Iterator<Item = (TensorId, Vec<f32>)>) -> Result<Gradients> {
        let mut gradients = seeds.collect();
        self.steps.into_iter().rev().try_for_each(|step| step(&mut gradients))?;
        Ok(gradients)
    }
}

fn add(gradients: &mut Gradients, id: TensorId, part: Vec<f32>) {
    match gradients.get_mut(&id) {
        Some(sums) => {
            sums.par_chunks_mut(1 << 15).zip(part.par_chunks(1 << 15)).for_each(|(sums, part)| accumulate(sums, part))
        }
        None => _ = gradients.insert(id, part),
    }
}

/// Runs an operation, and records it if a gradient will flow through it.
pub(super) fn apply<const N: usize>(
    tape: &Shared,
    operation: impl Operation<N>,
    inputs: [&Tensor; N],
    shape: impl Into<Shape>,
) -> Result<Tensor> {
    let (values, saved) = view(inputs, |values| operation.forward(values))?;
    let output = Tensor::from_vec(values, shape, inputs[0].device())?;
    let held = inputs.map(Tensor::clone);
    record(tape, &inputs, &output, move |gradient, gradients| {
        let parts = view(held.each_ref(), |values| operation.backward(values, saved, gradient))?;
        for (input, part) in held.iter().zip(parts) {
            part.into_iter().for_each(|part| add(gradients, input.id(), part));
        }
        Ok(())
    });
    Ok(output)
}

/// If a gradient will flow through `output`, remembers how to pass it on to the inputs.
pub(super) fn record(
    tape: &Shared,
    inputs: &[&Tensor],
    output: &Tensor,
    pass_on: impl FnOnce(Vec<f32>, &mut Gradients) -> Result<()> + Send + 'static,
) {
    let (mut tape, id) = (lock(tape), output.id());
    if inputs.iter().any(|input| tape.tracks(input)) {
        tape.outputs.insert(id);
        tape.steps.push(Box::new(move |all| all.remove(&id).map_or(Ok(()), |gradient| pass_on(gradient, all))));
    }
}

pub(crate) fn lock(tape: &Shared) -> std::sync::MutexGuard<'_, Tape> {
    tape.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// A backend's tape. Models without gradients share a backend between threads.
pub(crate) type Shared = std::sync::Mutex<Tape>;
