//! The plainest possible [`Backend`], in double precision: the oracle that the fast ones are tested against.

use std::ops::Range;

use crate::{Activation, Backend, Block, Combine, Quantized, Result, Upload};

/// Runs dequantised weights with naive loops.
#[derive(Clone, Copy, Debug)]
pub struct Reference;

/// A matrix as a list of rows.
pub type Matrix = Vec<Vec<f64>>;

fn widen(values: &[f32]) -> Vec<f64> {
    values.iter().map(|&value| f64::from(value)).collect()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// `x · Φ(x)`, with erf from Abramowitz and Stegun 7.1.26 (error below 1.5e-7).
pub fn gelu(x: f64) -> f64 {
    let t = 1.0 / (1.0 + 0.327_591_1 * x.abs() / std::f64::consts::SQRT_2);
    let series = [1.061_405_429, -1.453_152_027, 1.421_413_741, -0.284_496_736, 0.254_829_592];
    let erf = 1.0 - series.iter().fold(0.0, |sum, c| (sum + c) * t) * (-x * x / 2.0).exp();
    0.5 * x * (1.0 + erf.copysign(x))
}

impl Backend for Reference {
    type Rows = Matrix;
    type Linear = (Matrix, Vec<f64>);
    type Table = Matrix;
    type Norm = (Vec<f64>, Vec<f64>, f64);

    fn batch_rows(&self) -> usize {
        256
    }

    fn input(&self, values: &[f32], width: usize) -> Result<Matrix> {
        Ok(values.chunks(width).map(widen).collect())
    }

    fn embed(&self, lookups: &[(&Matrix, &[u32])]) -> Result<Matrix> {
        let mut parts = lookups.iter().map(|(table, ids)| self.gather(table, ids));
        let first = parts.next().unwrap_or(Ok(Vec::new()));
        parts.try_fold(first?, |total, part| self.add(&total, &part?))
    }

    fn linear(&self, x: &Matrix, (weight, bias): &Self::Linear, activation: Activation) -> Result<Matrix> {
        let finish = |y| if activation == Activation::Gelu { gelu(y) } else { y };
        Ok(x.iter().map(|x| weight.iter().zip(bias).map(|(w, b)| finish(dot(x, w) + b)).collect()).collect())
    }

    fn norm(&self, x: &Matrix, residual: Option<&Matrix>, (weight, bias, epsilon): &Self::Norm) -> Result<Matrix> {
        let x = residual.map_or(Ok(x.clone()), |residual| self.add(x, residual))?;
        let row = |x: &Vec<f64>| {
            let mean = x.iter().sum::<f64>() / x.len() as f64;
            let variance = x.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / x.len() as f64;
            x.iter().zip(weight).zip(bias).map(|((x, w), b)| (x - mean) / (variance + epsilon).sqrt() * w + b).collect()
        };
        Ok(x.iter().map(row).collect())
    }

    fn attention(
        &self,
        query: &Matrix,
        key: &Matrix,
        value: &Matrix,
        heads: usize,
        blocks: &[Block],
    ) -> Result<Matrix> {
        let row = |block: &Block, query: &[f64]| {
            let size = query.len() / heads;
            let mut mixed = Vec::new();
            for head in (0..heads).map(|head| head * size..(head + 1) * size) {
                let score = |k: usize| dot(&query[head.clone()], &key[k][head.clone()]) / (size as f64).sqrt();
                let max = block.keys().map(score).fold(f64::MIN, f64::max);
                let weights: Vec<f64> = block.keys().map(|k| (score(k) - max).exp()).collect();
                let total: f64 = weights.iter().sum();
                let column = |c: usize| block.keys().zip(&weights).map(|(k, w)| w * value[k][c]).sum::<f64>() / total;
                mixed.extend(head.clone().map(column));
            }
            mixed
        };
        Ok(blocks.iter().flat_map(|block| query[block.queries.clone()].iter().map(|query| row(block, query))).collect())
    }

    fn gather(&self, x: &Matrix, rows: &[u32]) -> Result<Matrix> {
        Ok(rows.iter().map(|&row| x[row as usize].clone()).collect())
    }

    fn stack(&self, a: &Matrix, b: &Matrix) -> Result<Matrix> {
        Ok([&a[..], b].concat())
    }

    fn combine(&self, a: &Matrix, b: &Matrix, how: Combine) -> Result<Matrix> {
        let one = |(a, b): (&f64, &f64)| match how {
            Combine::Add => a + b,
            Combine::Subtract => a - b,
            Combine::Multiply => a * b,
            Combine::SigmoidOfSum => 1.0 / (1.0 + (-a - b).exp()),
            Combine::TanhOfSum => (a + b).tanh(),
        };
        Ok(a.iter().zip(b).map(|(a, b)| a.iter().zip(b).map(one).collect()).collect())
    }

    fn pool(&self, x: &Matrix, ranges: &[Range<usize>]) -> Result<Matrix> {
        let largest =
            |rows: &Range<usize>, column: usize| x[rows.clone()].iter().map(|row| row[column]).fold(0.0, f64::max);
        Ok(ranges.iter().map(|rows| (0..x[0].len()).map(|column| largest(rows, column)).collect()).collect())
    }

    async fn read(&self, outputs: &[&Matrix]) -> Result<Vec<Vec<f32>>> {
        Ok(outputs.iter().map(|rows| rows.iter().flatten().map(|&value| value as f32).collect()).collect())
    }
}

impl Upload for Reference {
    fn upload_linear(&self, weight: &Quantized, bias: &[f32]) -> Result<Self::Linear> {
        Ok((self.upload_table(weight)?, widen(bias)))
    }

    fn upload_table(&self, table: &Quantized) -> Result<Matrix> {
        self.input(&table.to_floats(), table.columns())
    }

    fn upload_norm(&self, weight: &[f32], bias: &[f32], epsilon: f32) -> Result<Self::Norm> {
        Ok((widen(weight), widen(bias), f64::from(epsilon)))
    }
}
