//! Dropout, residual and layer norm in one pass.

use candle_core::{Result, Tensor};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use undertone_cpu::math;

use super::tape::{Operation, Shared, apply};
use super::{STRIP, build, total};
use crate::backend::{Affine, Dropout};

pub(crate) fn norm(
    tape: &Shared,
    x: &Tensor,
    residual: Option<(&Tensor, Dropout)>,
    affine: &Affine,
    epsilon: f32,
) -> Result<Tensor> {
    let (residual, dropout) = residual.unzip();
    apply(
        tape,
        Norm { width: x.dim(1)?, epsilon, dropout },
        [x, residual.unwrap_or(x), &affine.weight, &affine.bias],
        x.shape(),
    )
}

struct Norm {
    width: usize,
    epsilon: f32,
    /// `None` when there is no residual.
    dropout: Option<Dropout>,
}

/// Some rows after standardising, and the factor that each took.
struct Strip {
    standard: Vec<f32>,
    factors: Vec<f32>,
}

impl Norm {
    /// `first` is the index of the strip's first element.
    #[inline(always)]
    fn forward_strip<S: Simd>(
        &self,
        simd: S,
        [x, residual, gain, bias]: [&[f32]; 4],
        first: usize,
        out: &mut [f32],
    ) -> Strip {
        let mut standard = x[first..][..out.len()].to_vec();
        if let Some(dropout) = self.dropout {
            for (index, (value, residual)) in standard.iter_mut().zip(&residual[first..]).enumerate() {
                *value = *value * dropout.factor((first + index) as u32) + residual;
            }
        }
        let mut factors = Vec::with_capacity(STRIP);
        for (row, out) in standard.chunks_exact_mut(self.width).zip(out.chunks_exact_mut(self.width)) {
            factors.push(math::standardize(simd, row, self.epsilon));
            out.copy_from_slice(row);
            math::scale_and_shift(simd, out, gain, bias);
        }
        Strip { standard, factors }
    }

    /// Writes the gradient of the rows before standardising, and returns the strip's share of the gain's and bias's.
    #[inline(always)]
    fn backward_strip<S: Simd>(
        &self,
        simd: S,
        gain: &[f32],
        strip: &Strip,
        gradient: &[f32],
        out: &mut [f32],
    ) -> Vec<f32> {
        let width = self.width;
        let mut d_affine = vec![0.0; 2 * width];
        let (d_gain, d_bias) = d_affine.split_at_mut(width);
        for (row, factor) in strip.factors.iter().enumerate() {
            let (standard, dy) = (&strip.standard[row * width..][..width], &gradient[row * width..][..width]);
            let (out, gain, d_bias) = (&mut out[row * width..][..width], &gain[..width], &mut d_bias[..width]);
            for i in 0..width {
                out[i] = dy[i] * gain[i];
                d_gain[i] += dy[i] * standard[i];
                d_bias[i] += dy[i];
            }
            let (mean, along) = (math::mean(simd, out), math::dot(simd, out, standard) / width as f32);
            for (out, standard) in out.iter_mut().zip(standard) {
                *out = (*out - mean - standard * along) * factor;
            }
        }
        d_affine
    }
}

impl Operation<4> for Norm {
    type Saved = Vec<Strip>;

    fn forward(&self, inputs: [&[f32]; 4]) -> (Vec<f32>, Vec<Strip>) {
        let size = STRIP * self.width;
        build(
            inputs[0].len(),
            size,
            |index, out| dispatch!(Level::new(), simd => self.forward_strip(simd, inputs, index * size, out)),
        )
    }

    fn backward(&self, [_, _, gain, _]: [&[f32]; 4], strips: Vec<Strip>, gradient: Vec<f32>) -> [Option<Vec<f32>>; 4] {
        let size = STRIP * self.width;
        let (d_sum, parts) = build(
            gradient.len(),
            size,
            |index, out| dispatch!(Level::new(), simd => self.backward_strip(simd, gain, &strips[index], &gradient[index * size..], out)),
        );
        let mut d_gain = total(&parts, 2 * self.width);
        let d_bias = d_gain.split_off(self.width);
        let Some(dropout) = self.dropout else { return [Some(d_sum), None, Some(d_gain), Some(d_bias)] };
        let (dx, _) = build(d_sum.len(), size, |strip, dx| {
            dispatch!(Level::new(), _ => {
                for (index, (dx, d_sum)) in dx.iter_mut().zip(&d_sum[strip * size..]).enumerate() {
                    *dx = d_sum * dropout.factor((strip * size + index) as u32);
                }
            });
        });
        [Some(dx), Some(d_sum), Some(d_gain), Some(d_bias)]
    }
}
