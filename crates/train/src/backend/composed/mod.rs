//! The operations from candle's stock ones. `candle_nn`'s layer norm and softmax are avoided: they have no backward pass.

mod attention;
mod selection;

use std::ops::Range;

use candle_core::{Result, Tensor};
use undertone_nets::{Activation, Combine};

use super::Affine;
use super::dropout::{Dropout, Masks};
pub(super) use attention::Padded;

pub(super) fn linear(x: &Tensor, layer: &Affine, activation: Activation) -> Result<Tensor> {
    let y = x.matmul(&layer.weight.t()?)?.broadcast_add(&layer.bias)?;
    if activation == Activation::Gelu { y.gelu_erf() } else { Ok(y) }
}

pub(super) fn norm(
    x: &Tensor,
    residual: Option<(&Tensor, Dropout)>,
    affine: &Affine,
    epsilon: f32,
    masks: &Masks,
) -> Result<Tensor> {
    let x = match residual {
        None => x.clone(),
        Some((residual, dropout)) if dropout.is_off() => (x + residual)?,
        Some((residual, dropout)) => ((x * masks.like(x, dropout)?)? + residual)?,
    };
    let centred = x.broadcast_sub(&x.mean_keepdim(1)?)?;
    let deviation = (centred.sqr()?.mean_keepdim(1)? + f64::from(epsilon))?.sqrt()?;
    centred.broadcast_div(&deviation)?.broadcast_mul(&affine.weight)?.broadcast_add(&affine.bias)
}

pub(super) fn combine(a: &Tensor, b: &Tensor, how: Combine) -> Result<Tensor> {
    match how {
        Combine::Add => a + b,
        Combine::Subtract => a - b,
        Combine::Multiply => a * b,
        Combine::SigmoidOfSum => ((a + b)? * 0.5)?.tanh()?.affine(0.5, 0.5),
        Combine::TanhOfSum => (a + b)?.tanh(),
    }
}

/// By the index of each maximum, so that equal values do not each take the whole gradient.
pub(super) fn pool(x: &Tensor, ranges: &[Range<usize>]) -> Result<Tensor> {
    let largest = |rows: &Range<usize>| {
        let part = x.narrow(0, rows.start, rows.len())?.contiguous()?;
        part.gather(&part.detach().argmax_keepdim(0)?, 0)
    };
    Tensor::cat(&ranges.iter().map(largest).collect::<Result<Vec<_>>>()?, 0)?.relu()
}

pub(super) fn gather(x: &Tensor, rows: &[u32]) -> Result<Tensor> {
    if !x.track_op() {
        return x.index_select(&Tensor::from_slice(rows, rows.len(), x.device())?, 0);
    }
    selection::Selection::new(rows, x.dim(0)?, x.device())?.of(x)
}
