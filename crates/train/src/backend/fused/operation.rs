//! What a fused operation provides, and how it goes on the tape.

use candle_core::{Result, Shape, Tensor, TensorId};
use rayon::prelude::*;

use super::{Tape, accumulate, view};
use crate::backend::tape::Gradients;

/// An operation on `N` row-major tensors.
pub(crate) trait Operation<const N: usize>: Send + 'static {
    /// What the backward pass needs from the forward one.
    type Saved: Send;

    fn forward(&self, inputs: [&[f32]; N]) -> (Vec<f32>, Self::Saved);

    /// Each input's gradient, or `None` where it has none.
    fn backward(&self, inputs: [&[f32]; N], saved: Self::Saved, gradient: Vec<f32>) -> [Option<Vec<f32>>; N];
}

fn add(gradients: &mut Gradients<Vec<f32>>, id: TensorId, part: Vec<f32>) {
    match gradients.get_mut(&id) {
        Some(sums) => {
            sums.par_chunks_mut(1 << 15).zip(part.par_chunks(1 << 15)).for_each(|(sums, part)| accumulate(sums, part))
        }
        None => _ = gradients.insert(id, part),
    }
}

/// Runs an operation, and records it if a gradient will flow through it.
pub(super) fn apply<const N: usize>(
    tape: &Tape,
    operation: impl Operation<N>,
    inputs: [&Tensor; N],
    shape: impl Into<Shape>,
) -> Result<Tensor> {
    let (values, saved) = view(inputs, |values| operation.forward(values))?;
    let output = Tensor::from_vec(values, shape, inputs[0].device())?;
    let held = inputs.map(Tensor::clone);
    tape.record(&inputs, &output, move |gradient, gradients| {
        let parts = view(held.each_ref(), |values| operation.backward(values, saved, gradient))?;
        for (input, part) in held.iter().zip(parts) {
            part.into_iter().for_each(|part| add(gradients, input.id(), part));
        }
        Ok(())
    });
    Ok(output)
}
