//! The CPU [`Backend`]: integer matrix products and float vector maths in SIMD.
//!
//! Only the dot instruction is written per instruction set (`dot`). Everything else is generic over `fearless_simd`.
//! Each row is computed on its own scale, so a result does not depend on what else is in its batch.

pub mod attention;
mod dot;
mod known_answer;
mod linear;
pub mod math;
mod pool;

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use undertone_nets::{Activation, Backend, Block, Combine, Quantized, Result, Upload};

pub use dot::Kernel;
pub use linear::Linear;
use pool::Buffer;

/// Runs networks on the calling thread. Weights may be shared between threads.
#[derive(Clone, Copy, Debug)]
pub struct Cpu {
    kernel: Kernel,
    level: Level,
}

impl Cpu {
    /// Uses the given kernel in place of the fastest.
    pub fn with_kernel(kernel: Kernel) -> Self {
        Self { kernel, level: Level::new() }
    }
}

impl Default for Cpu {
    fn default() -> Self {
        Self::with_kernel(Kernel::best().expect("no integer kernel gives right answers here"))
    }
}

/// A matrix of activations. Its memory returns to the thread's pool when it is dropped.
pub struct Rows {
    values: Buffer,
    width: usize,
}

impl Rows {
    /// A matrix that still holds whatever its memory last did.
    fn unset(count: usize, width: usize) -> Self {
        Self { values: Buffer::take(count * width), width }
    }

    fn count(&self) -> usize {
        self.values.len() / self.width
    }

    fn row(&self, index: usize) -> &[f32] {
        &self.values[index * self.width..][..self.width]
    }

    fn rows_mut(&mut self) -> impl Iterator<Item = &mut [f32]> {
        self.values.chunks_exact_mut(self.width)
    }
}

/// A layer norm's parameters.
pub struct Norm {
    weight: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl Backend for Cpu {
    type Rows = Rows;
    type Linear = Linear;
    type Table = Quantized<'static>;
    type Norm = Norm;

    /// Enough rows to amortise streaming the weights, and few enough for the activations to stay in cache.
    fn batch_rows(&self) -> usize {
        192
    }

    fn input(&self, values: &[f32], width: usize) -> Result<Rows> {
        let mut rows = Rows::unset(values.len() / width, width);
        rows.values.copy_from_slice(values);
        Ok(rows)
    }

    fn embed(&self, lookups: &[(&Self::Table, &[u32])]) -> Result<Rows> {
        let mut sums = Rows::unset(lookups[0].1.len(), lookups[0].0.columns());
        sums.values.fill(0.0);
        for (table, ids) in lookups {
            sums.rows_mut().zip(*ids).for_each(|(sums, &id)| table.add_row(id as usize, sums));
        }
        Ok(sums)
    }

    fn linear(&self, x: &Rows, layer: &Linear, activation: Activation) -> Result<Rows> {
        Ok(layer.apply(x, activation))
    }

    fn norm(&self, x: &Rows, residual: Option<&Rows>, norm: &Norm) -> Result<Rows> {
        let mut out = Rows::unset(x.count(), x.width);
        dispatch!(self.level, simd => {
            for (index, out) in out.rows_mut().enumerate() {
                match residual {
                    Some(residual) => math::add(out, x.row(index), residual.row(index)),
                    None => out.copy_from_slice(x.row(index)),
                }
                math::standardize(simd, out, norm.epsilon);
                math::scale_and_shift(simd, out, &norm.weight, &norm.bias);
            }
        });
        Ok(out)
    }

    fn attention(&self, query: &Rows, key: &Rows, value: &Rows, heads: usize, blocks: &[Block]) -> Result<Rows> {
        let mut out = Rows::unset(query.count(), query.width);
        let inputs = attention::Inputs {
            query: &query.values,
            key: &key.values,
            value: &value.values,
            width: query.width,
            heads,
        };
        for group in attention::groups(blocks) {
            let rows = attention::query_rows(group);
            let out = &mut out.values[rows.start * query.width..rows.end * query.width];
            attend(self.level, &inputs, group, out);
        }
        Ok(out)
    }

    fn gather(&self, x: &Rows, rows: &[u32]) -> Result<Rows> {
        let mut out = Rows::unset(rows.len(), x.width);
        out.rows_mut().zip(rows).for_each(|(out, &row)| out.copy_from_slice(x.row(row as usize)));
        Ok(out)
    }

    fn stack(&self, a: &Rows, b: &Rows) -> Result<Rows> {
        let mut out = Rows::unset(a.count() + b.count(), a.width);
        let (first, second) = out.values.split_at_mut(a.values.len());
        first.copy_from_slice(&a.values);
        second.copy_from_slice(&b.values);
        Ok(out)
    }

    fn combine(&self, a: &Rows, b: &Rows, how: Combine) -> Result<Rows> {
        let mut out = Rows::unset(a.count(), a.width);
        dispatch!(self.level, simd => math::combine(simd, &mut out.values, &a.values, &b.values, how));
        Ok(out)
    }

    fn pool(&self, x: &Rows, ranges: &[Range<usize>]) -> Result<Rows> {
        let mut out = Rows::unset(ranges.len(), x.width);
        math::pool(&mut out.values, &x.values, ranges, x.width);
        Ok(out)
    }

    async fn read(&self, outputs: &[&Rows]) -> Result<Vec<Vec<f32>>> {
        Ok(outputs.iter().map(|rows| rows.values.to_vec()).collect())
    }
}

/// A function of its own, so that a browser optimises it after a few short calls.
#[inline(never)]
fn attend(level: Level, inputs: &attention::Inputs, group: &[Block], out: &mut [f32]) {
    dispatch!(level, simd => attention::forward(simd, inputs, group, out));
}

impl Upload for Cpu {
    fn upload_linear(&self, weight: &Quantized, bias: &[f32]) -> Result<Linear> {
        Ok(Linear::new(self.kernel, weight, bias))
    }

    fn upload_table(&self, table: &Quantized) -> Result<Self::Table> {
        Ok(table.to_owned())
    }

    fn upload_norm(&self, weight: &[f32], bias: &[f32], epsilon: f32) -> Result<Norm> {
        Ok(Norm { weight: weight.to_vec(), bias: bias.to_vec(), epsilon })
    }
}
