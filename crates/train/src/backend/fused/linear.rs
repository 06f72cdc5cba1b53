//! The linear layer with its bias and activation.

use candle_core::{Result, Tensor};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use undertone_cpu::math;
use undertone_nets::Activation;

use super::matmul::{Precision, Vectors, dots};
use super::tape::{Operation, Shared, apply, lock};
use super::{STRIP, accumulate, total};
use crate::backend::Affine;

pub(crate) fn linear(
    tape: &Shared,
    x: &Tensor,
    layer: &Affine,
    activation: Activation,
    precision: Precision,
) -> Result<Tensor> {
    let (outputs, inputs) = layer.weight.dims2()?;
    let [frozen_input, frozen_weight] = [x, &layer.weight].map(|tensor| !lock(tape).tracks(tensor));
    apply(
        tape,
        Linear { inputs, outputs, activation, precision, frozen_input, frozen_weight },
        [x, &layer.weight, &layer.bias],
        (x.dim(0)?, outputs),
    )
}

struct Linear {
    inputs: usize,
    outputs: usize,
    activation: Activation,
    precision: Precision,
    frozen_input: bool,
    frozen_weight: bool,
}

impl Operation<3> for Linear {
    /// The activation's slope at each output, in strips. Empty without an activation.
    type Saved = Vec<Vec<f32>>;

    fn forward(&self, [x, weight, bias]: [&[f32]; 3]) -> (Vec<f32>, Self::Saved) {
        let mut y = dots(Vectors::rows(x, self.inputs), Vectors::rows(weight, self.inputs), self.precision);
        let slopes = y.par_chunks_mut(STRIP * self.outputs).filter_map(|strip| {
            strip.chunks_exact_mut(self.outputs).for_each(|row| accumulate(row, bias));
            (self.activation == Activation::Gelu).then(|| dispatch!(Level::new(), simd => gelu(simd, strip)))
        });
        let slopes = slopes.collect();
        (y, slopes)
    }

    fn backward(&self, [x, weight, _]: [&[f32]; 3], slopes: Self::Saved, mut dy: Vec<f32>) -> [Option<Vec<f32>>; 3] {
        let column_sums = dy.par_chunks_mut(STRIP * self.outputs).enumerate().map(|(index, strip)| {
            if let Some(slopes) = slopes.get(index) {
                strip.iter_mut().zip(slopes).for_each(|(dy, slope)| *dy *= slope);
            }
            let mut sums = vec![0.0; self.outputs];
            strip.chunks_exact(self.outputs).for_each(|row| accumulate(&mut sums, row));
            sums
        });
        let db = total(&column_sums.collect::<Vec<_>>(), self.outputs);
        let fine = if self.precision == Precision::Fixed8 { Precision::Fixed16 } else { self.precision };
        let (dx, dw) = rayon::join(
            || {
                (!self.frozen_input).then(|| {
                    dots(Vectors::rows(&dy, self.outputs), Vectors::columns(weight, self.inputs), self.precision)
                })
            },
            || {
                (!self.frozen_weight)
                    .then(|| dots(Vectors::columns(&dy, self.outputs), Vectors::columns(x, self.inputs), fine))
            },
        );
        [dx, dw, Some(db)]
    }
}

/// Replaces each value by its GELU, and returns the slopes `Φ(x) + x · φ(x)`.
#[inline(always)]
fn gelu<S: Simd>(simd: S, values: &mut [f32]) -> Vec<f32> {
    let mut slopes = vec![0.0; values.len()];
    for (chunk, slopes) in values.chunks_exact_mut(S::f32s::LEN).zip(slopes.chunks_exact_mut(S::f32s::LEN)) {
        let x = S::f32s::from_slice(simd, chunk);
        let (cdf, density) = (math::normal_cdf(simd, x), math::exp(simd, x * x * -0.5) * 0.398_942_3);
        (x * cdf).store_slice(chunk);
        x.mul_add(density, cdf).store_slice(slopes);
    }
    slopes
}
