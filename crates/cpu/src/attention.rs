//! Attention over packed sequences, one head at a time. The trainer's backward pass is built from the same parts.

use std::ops::Range;

use fearless_simd::prelude::*;
use undertone_nets::Block;

use crate::math::{self, Strided};
use crate::pool::Buffer;

/// The operands of one attention call, row by row.
pub struct Inputs<'a> {
    /// Queries.
    pub query: &'a [f32],
    /// Keys.
    pub key: &'a [f32],
    /// Values.
    pub value: &'a [f32],
    /// Floats a row.
    pub width: usize,
    /// Heads that share a row.
    pub heads: usize,
}

/// Runs of blocks with the same shared keys, which are then gathered once.
pub fn groups(blocks: &[Block]) -> impl Iterator<Item = &[Block]> {
    blocks.chunk_by(|a, b| a.shared == b.shared)
}

/// The query rows of a group.
pub fn query_rows(group: &[Block]) -> Range<usize> {
    group[0].queries.start..group[group.len() - 1].queries.end
}

/// One head's columns of the rows that a block sees: as they are, or transposed.
pub struct Gathered<const TRANSPOSED: bool> {
    values: Buffer,
    size: usize,
    capacity: usize,
}

impl<const TRANSPOSED: bool> Gathered<TRANSPOSED> {
    /// Room for any block of the group, for heads of `size` columns.
    pub fn new(group: &[Block], size: usize) -> Self {
        let capacity = padded_keys(group);
        let mut values = Buffer::take(capacity * size);
        // Products run over the padding too, and leftovers might be slow subnormal numbers.
        if TRANSPOSED {
            values.fill(0.0);
        }
        Self { values, size, capacity }
    }

    /// Takes the rows of the group's block `index` from `source`, which starts at the head's first column. The shared
    /// rows stay from the block before.
    #[inline(always)]
    pub fn fill(&mut self, group: &[Block], index: usize, source: &[f32], width: usize) {
        let block = &group[index];
        let kept = if index == 0 { 0 } else { block.shared.len() };
        let values = &mut *self.values;
        for (slot, row) in block.keys().enumerate().skip(kept) {
            let row = source[row * width..][..self.size].as_chunks::<16>().0;
            for (part, row) in row.iter().enumerate() {
                if TRANSPOSED {
                    let column = &mut values[part * 16 * self.capacity + slot..][..15 * self.capacity + 1];
                    for (i, value) in row.iter().enumerate() {
                        column[i * self.capacity] = *value;
                    }
                } else {
                    values[slot * self.size + part * 16..][..16].copy_from_slice(row);
                }
            }
        }
    }

    /// The matrix and the distance between its rows, as [`math::product`] takes them.
    #[inline(always)]
    pub fn matrix(&self) -> (&[f32], usize) {
        (&self.values, if TRANSPOSED { self.capacity } else { self.size })
    }
}

/// The most keys that a block of the group sees, padded to whole vectors.
pub fn padded_keys(group: &[Block]) -> usize {
    group.iter().map(Block::key_count).max().unwrap_or(0).next_multiple_of(16)
}

/// Writes `softmax(q · kᵀ / √size)` for `[queries, size, keys]` to `weights`. Returns the distance between its rows.
#[inline(always)]
pub fn weigh<S: Simd>(
    simd: S,
    [queries, size, count]: [usize; 3],
    query: Strided,
    keys: &Gathered<true>,
    weights: &mut [f32],
) -> usize {
    let step = count.next_multiple_of(S::f32s::LEN);
    math::product(simd, [queries, size, step], query, keys.matrix(), (weights, step));
    for row in weights.chunks_exact_mut(step).take(queries) {
        math::softmax(simd, row, count, (size as f32).sqrt().recip());
    }
    step
}

/// Computes the group's query rows into `out`.
#[inline(always)]
pub fn forward<S: Simd>(simd: S, inputs: &Inputs, group: &[Block], out: &mut [f32]) {
    /// Queries at a time, so that their weights stay in the first-level cache.
    const STRIP: usize = 16;
    let (width, size) = (inputs.width, inputs.width / inputs.heads);
    let (mut keys, mut values) = (Gathered::<true>::new(group, size), Gathered::<false>::new(group, size));
    let mut weights = Buffer::take(STRIP * padded_keys(group));
    let first = query_rows(group).start;
    for head in (0..width).step_by(size) {
        for (index, block) in group.iter().enumerate() {
            keys.fill(group, index, &inputs.key[head..], width);
            values.fill(group, index, &inputs.value[head..], width);
            for row in block.queries.clone().step_by(STRIP) {
                let (rows, count) = (STRIP.min(block.queries.end - row), block.key_count());
                let query = Strided { values: &inputs.query[row * width + head..], row_step: width, column_step: 1 };
                let step = weigh(simd, [rows, size, count], query, &keys, &mut weights);
                let weights = Strided { values: &weights, row_step: step, column_step: 1 };
                let out = (&mut out[(row - first) * width + head..], width);
                math::product(simd, [rows, count, size], weights, values.matrix(), out);
            }
        }
    }
}
