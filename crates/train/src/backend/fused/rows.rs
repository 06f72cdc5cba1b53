//! Gathering and adding rows.

use candle_core::{Result, Tensor};

use super::accumulate;
use super::tape::{Operation, Shared, apply};

pub(crate) fn gather(tape: &Shared, x: &Tensor, rows: &[u32]) -> Result<Tensor> {
    apply(tape, Gather { rows: rows.to_vec(), width: x.dim(1)? }, [x], (rows.len(), x.dim(1)?))
}

pub(crate) fn add(tape: &Shared, a: &Tensor, b: &Tensor) -> Result<Tensor> {
    apply(tape, Add, [a, b], a.shape())
}

struct Gather {
    rows: Vec<u32>,
    width: usize,
}

impl Operation<1> for Gather {
    type Saved = ();

    fn forward(&self, [x]: [&[f32]; 1]) -> (Vec<f32>, ()) {
        (self.rows.iter().map(|&row| &x[row as usize * self.width..][..self.width]).collect::<Vec<_>>().concat(), ())
    }

    fn backward(&self, [x]: [&[f32]; 1], (): (), gradient: Vec<f32>) -> [Option<Vec<f32>>; 1] {
        let mut dx = vec![0.0; x.len()];
        for (&row, gradient) in self.rows.iter().zip(gradient.chunks_exact(self.width)) {
            accumulate(&mut dx[row as usize * self.width..], gradient);
        }
        [Some(dx)]
    }
}

struct Add;

impl Operation<2> for Add {
    type Saved = ();

    fn forward(&self, [a, b]: [&[f32]; 2]) -> (Vec<f32>, ()) {
        (a.iter().zip(b).map(|(a, b)| a + b).collect(), ())
    }

    fn backward(&self, _: [&[f32]; 2], (): (), gradient: Vec<f32>) -> [Option<Vec<f32>>; 2] {
        [Some(gradient.clone()), Some(gradient)]
    }
}
