//! The operations from candle's stock ones. `candle_nn`'s layer norm and softmax are avoided: they have no backward pass.

use std::ops::Range;

use candle_core::{D, Result, Tensor};
use undertone_cpu::attention::{groups, query_rows};
use undertone_nets::{Activation, Block, Combine};

use super::{Affine, Dropout};

pub(super) fn linear(x: &Tensor, layer: &Affine, activation: Activation) -> Result<Tensor> {
    let y = x.matmul(&layer.weight.t()?)?.broadcast_add(&layer.bias)?;
    if activation == Activation::Gelu { y.gelu_erf() } else { Ok(y) }
}

pub(super) fn norm(x: &Tensor, residual: Option<(&Tensor, Dropout)>, affine: &Affine, epsilon: f32) -> Result<Tensor> {
    let x = match residual {
        None => x.clone(),
        Some((residual, dropout)) if dropout.is_off() => (x + residual)?,
        Some((residual, dropout)) => {
            let mask = (0..x.elem_count() as u32).map(|index| dropout.factor(index)).collect();
            ((x * Tensor::from_vec(mask, x.shape(), x.device())?)? + residual)?
        }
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

/// Pads each group of blocks to the longest, and masks what a query may not see.
pub(super) fn attention([query, key, value]: [&Tensor; 3], heads: usize, blocks: &[Block]) -> Result<Tensor> {
    let (device, width) = (query.device(), query.dim(1)?);
    let groups: Vec<_> = groups(blocks).collect();
    let key_count = |group: &[Block]| group[0].shared.len() + group.iter().map(|block| block.own.len()).sum::<usize>();
    let queries = groups.iter().map(|group| query_rows(group).len()).max().unwrap_or(0);
    let keys = groups.iter().map(|group| key_count(group)).max().unwrap_or(0);

    let (mut query_ids, mut key_ids, mut unpadded) = (Vec::new(), Vec::new(), Vec::new());
    let mut mask = vec![-1e9f32; groups.len() * queries * keys];
    for (index, group) in groups.iter().enumerate() {
        key_ids.extend(group[0].shared.clone().map(|row| row as u32));
        for block in *group {
            let own = key_ids.len() - index * keys;
            key_ids.extend(block.own.clone().map(|row| row as u32));
            for row in block.queries.clone() {
                let visible = &mut mask[query_ids.len() * keys..][..keys];
                visible[..block.shared.len()].fill(0.0);
                visible[own..own + block.own.len()].fill(0.0);
                unpadded.push(query_ids.len() as u32);
                query_ids.push(row as u32);
            }
        }
        query_ids.resize((index + 1) * queries, 0);
        key_ids.resize((index + 1) * keys, 0);
    }

    let select = |x: &Tensor, ids: &[u32]| x.index_select(&Tensor::from_slice(ids, ids.len(), device)?, 0);
    let split =
        |x, ids| select(x, ids)?.reshape((groups.len(), (), heads, width / heads))?.transpose(1, 2)?.contiguous();
    let scores = (split(query, &query_ids)?.matmul(&split(key, &key_ids)?.t()?)? / ((width / heads) as f64).sqrt())?;
    let scores = scores.broadcast_add(&Tensor::from_vec(mask, (groups.len(), 1, queries, keys), device)?)?;
    let weights = scores.broadcast_sub(&scores.detach().max_keepdim(D::Minus1)?)?.exp()?;
    let weights = weights.broadcast_div(&weights.sum_keepdim(D::Minus1)?)?;
    select(&weights.matmul(&split(value, &key_ids)?)?.transpose(1, 2)?.reshape(((), width))?, &unpadded)
}
