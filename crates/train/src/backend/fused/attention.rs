//! Attention over packed sequences. The backward pass computes the weights again in place of storing them.

use candle_core::{Result, Tensor};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use undertone_cpu::attention::{self as kernel, Gathered, Inputs};
use undertone_cpu::math::{self, Strided};
use undertone_nets::Block;

use super::tape::{Operation, Shared, apply};
use super::{accumulate, build};

pub(crate) fn attention(tape: &Shared, inputs: [&Tensor; 3], heads: usize, blocks: &[Block]) -> Result<Tensor> {
    apply(tape, Attention { width: inputs[0].dim(1)?, heads, blocks: blocks.to_vec() }, inputs, inputs[0].shape())
}

struct Attention {
    width: usize,
    heads: usize,
    blocks: Vec<Block>,
}

/// One group's gradients for the keys and values from row `first` on.
struct KeyGradients {
    first: usize,
    key: Vec<f32>,
    value: Vec<f32>,
}

impl Attention {
    fn inputs<'a>(&self, [query, key, value]: [&'a [f32]; 3]) -> Inputs<'a> {
        Inputs { query, key, value, width: self.width, heads: self.heads }
    }

    /// Each group with its rows of a matrix that has the queries' shape.
    fn parts<'a>(&'a self, mut rows: &'a mut [f32]) -> Vec<(&'a [Block], &'a mut [f32])> {
        let part =
            |group| (group, rows.split_off_mut(..kernel::query_rows(group).len() * self.width).unwrap_or_default());
        kernel::groups(&self.blocks).map(part).collect()
    }
}

fn zeros(length: usize) -> Vec<f32> {
    build(length, 1 << 15, |_, _| ()).0
}

impl Operation<3> for Attention {
    type Saved = ();

    fn forward(&self, inputs: [&[f32]; 3]) -> (Vec<f32>, ()) {
        let (inputs, mut out) = (self.inputs(inputs), zeros(inputs[0].len()));
        let parts = self.parts(&mut out).into_par_iter().with_max_len(1);
        parts.for_each(|(group, out)| dispatch!(Level::new(), simd => kernel::forward(simd, &inputs, group, out)));
        (out, ())
    }

    fn backward(&self, inputs: [&[f32]; 3], (): (), gradient: Vec<f32>) -> [Option<Vec<f32>>; 3] {
        let [mut dq, mut dk, mut dv] = inputs.map(|input| zeros(input.len()));
        let (inputs, parts) = (self.inputs(inputs), self.parts(&mut dq).into_par_iter().with_max_len(1));
        let parts: Vec<_> = parts
            .map(|(group, dq)| dispatch!(Level::new(), simd => backward(simd, &inputs, group, &gradient, dq)))
            .collect();
        rayon::join(
            || parts.iter().for_each(|part| accumulate(&mut dk[part.first * self.width..], &part.key)),
            || parts.iter().for_each(|part| accumulate(&mut dv[part.first * self.width..], &part.value)),
        );
        [Some(dq), Some(dk), Some(dv)]
    }
}

/// With weights P and scores S: `dV = Pᵀ·dO`, `dP = dO·Vᵀ`, `dS = P ⊙ (dP − Σ P ⊙ dP) / √d`, `dQ = dS·K`, `dK = dSᵀ·Q`.
#[inline(always)]
fn backward<S: Simd>(simd: S, inputs: &Inputs, group: &[Block], gradient: &[f32], dq: &mut [f32]) -> KeyGradients {
    let (width, size) = (inputs.width, inputs.width / inputs.heads);
    let seen = || group.iter().flat_map(Block::keys);
    let first = seen().min().unwrap_or(0);
    let length = (seen().max().unwrap_or(0) + 1 - first) * width;
    let mut out = KeyGradients { first, key: vec![0.0; length], value: vec![0.0; length] };
    let (mut keys_t, mut values_t) = (Gathered::<true>::new(group, size), Gathered::<true>::new(group, size));
    let mut keys = Gathered::<false>::new(group, size);
    let (queries, padded) = (kernel::query_rows(group), kernel::padded_keys(group));
    let (mut p, mut ds) = (vec![0.0; queries.len() * padded], vec![0.0; queries.len() * padded]);
    let mut by_key = vec![0.0; padded * size];
    let scale = (size as f32).sqrt().recip();
    for head in (0..width).step_by(size) {
        for (index, block) in group.iter().enumerate() {
            keys_t.fill(group, index, &inputs.key[head..], width);
            keys.fill(group, index, &inputs.key[head..], width);
            values_t.fill(group, index, &inputs.value[head..], width);
            let (rows, count, at) = (block.queries.len(), block.key_count(), block.queries.start * width + head);
            let by_row = |values, row_step| Strided { values, row_step, column_step: 1 };
            let step = kernel::weigh(simd, [rows, size, count], by_row(&inputs.query[at..], width), &keys_t, &mut p);
            math::product(simd, [rows, size, step], by_row(&gradient[at..], width), values_t.matrix(), (&mut ds, step));
            for (ds, p) in ds.chunks_exact_mut(step).zip(p.chunks_exact(step)).take(rows) {
                let mean = math::dot(simd, ds, p);
                for (ds, p) in ds.iter_mut().zip(p) {
                    // Vanishing weights would make subnormal products, which are slow.
                    *ds = if *p > 1e-12 { p * (*ds - mean) * scale } else { 0.0 };
                }
            }
            math::product(
                simd,
                [rows, count, size],
                by_row(&ds, step),
                keys.matrix(),
                (&mut dq[at - queries.start * width..], width),
            );
            for (weights, source, sums) in [(&p, gradient, &mut out.value), (&ds, inputs.query, &mut out.key)] {
                let transposed = Strided { values: weights, row_step: 1, column_step: step };
                math::product(simd, [count, rows, size], transposed, (&source[at..], width), (&mut by_key, size));
                for (row, values) in block.keys().zip(by_key.chunks_exact(size)) {
                    accumulate(&mut sums[(row - first) * width + head..][..size], values);
                }
            }
        }
    }
    out
}
