//! Gathering, stacking, combining and pooling rows.

use std::ops::Range;

use candle_core::{Result, Tensor};
use fearless_simd::{Level, dispatch};
use undertone_cpu::math;
use undertone_nets::Combine;

use super::tape::{Operation, Shared, apply, record};
use super::{accumulate, view};

/// Its gradient is added to the source's in place, since a recurrent layer takes a few rows of one matrix at each step.
pub(crate) fn gather(tape: &Shared, x: &Tensor, rows: &[u32]) -> Result<Tensor> {
    let (width, length, source) = (x.dim(1)?, x.elem_count(), x.id());
    let values =
        view([x], |[x]| rows.iter().map(|&row| &x[row as usize * width..][..width]).collect::<Vec<_>>().concat())?;
    let (output, rows) = (Tensor::from_vec(values, (rows.len(), width), x.device())?, rows.to_vec());
    record(tape, &[x], &output, move |gradient, gradients| {
        let sums = gradients.entry(source).or_insert_with(|| vec![0.0; length]);
        for (&row, gradient) in rows.iter().zip(gradient.chunks_exact(width)) {
            accumulate(&mut sums[row as usize * width..], gradient);
        }
        Ok(())
    });
    Ok(output)
}

pub(crate) fn stack(tape: &Shared, a: &Tensor, b: &Tensor) -> Result<Tensor> {
    apply(tape, Stack, [a, b], (a.dim(0)? + b.dim(0)?, a.dim(1)?))
}

pub(crate) fn combine(tape: &Shared, a: &Tensor, b: &Tensor, how: Combine) -> Result<Tensor> {
    apply(tape, how, [a, b], a.shape())
}

pub(crate) fn pool(tape: &Shared, x: &Tensor, ranges: &[Range<usize>]) -> Result<Tensor> {
    apply(tape, Pool { ranges: ranges.to_vec(), width: x.dim(1)? }, [x], (ranges.len(), x.dim(1)?))
}

struct Stack;

impl Operation<2> for Stack {
    type Saved = ();

    fn forward(&self, parts: [&[f32]; 2]) -> (Vec<f32>, ()) {
        (parts.concat(), ())
    }

    fn backward(&self, [a, _]: [&[f32]; 2], (): (), mut gradient: Vec<f32>) -> [Option<Vec<f32>>; 2] {
        let db = gradient.split_off(a.len());
        [Some(gradient), Some(db)]
    }
}

impl Operation<2> for Combine {
    type Saved = ();

    fn forward(&self, [a, b]: [&[f32]; 2]) -> (Vec<f32>, ()) {
        let mut out = vec![0.0; a.len()];
        dispatch!(Level::new(), simd => math::combine(simd, &mut out, a, b, *self));
        (out, ())
    }

    fn backward(&self, [a, b]: [&[f32]; 2], (): (), gradient: Vec<f32>) -> [Option<Vec<f32>>; 2] {
        let times = |values: &[f32], slope: fn(f32) -> f32| -> Vec<f32> {
            gradient.iter().zip(values).map(|(gradient, &value)| gradient * slope(value)).collect()
        };
        let both = |gradient: Vec<f32>| [gradient.clone(), gradient];
        match self {
            Self::Add => both(gradient),
            Self::Subtract => [times(a, |_| 1.0), times(b, |_| -1.0)],
            Self::Multiply => [times(b, |b| b), times(a, |a| a)],
            Self::SigmoidOfSum => both(times(&self.forward([a, b]).0, |y| y * (1.0 - y))),
            Self::TanhOfSum => both(times(&self.forward([a, b]).0, |y| 1.0 - y * y)),
        }
        .map(Some)
    }
}

struct Pool {
    ranges: Vec<Range<usize>>,
    width: usize,
}

impl Operation<1> for Pool {
    /// The maxima.
    type Saved = Vec<f32>;

    fn forward(&self, [x]: [&[f32]; 1]) -> (Vec<f32>, Vec<f32>) {
        let mut out = vec![0.0; self.ranges.len() * self.width];
        math::pool(&mut out, x, &self.ranges, self.width);
        (out.clone(), out)
    }

    fn backward(&self, [x]: [&[f32]; 1], maxima: Vec<f32>, gradient: Vec<f32>) -> [Option<Vec<f32>>; 1] {
        let mut dx = vec![0.0; x.len()];
        for (index, (&top, gradient)) in maxima.iter().zip(gradient).enumerate().filter(|(_, (top, _))| **top > 0.0) {
            let mut column = self.ranges[index / self.width].clone().map(|row| row * self.width + index % self.width);
            column.find(|&at| x[at] == top).into_iter().for_each(|at| dx[at] += gradient);
        }
        [Some(dx)]
    }
}
