//! The checks that every backend must pass: each operation against [`Reference`] on random and awkward shapes.
//!
//! A check panics at the first difference.

use fastrand::Rng;

use crate::reference::{Matrix, Reference};
use crate::{Activation, Backend, Block, Combine, Quantized, Result, Upload};

/// A backend under test.
pub struct Check<'a, B: Upload> {
    /// The backend.
    pub backend: &'a B,
}

fn random(rng: &mut Rng, count: usize, size: f32) -> Vec<f32> {
    (0..count).map(|_| (rng.f32() * 2.0 - 1.0) * size).collect()
}

impl<B: Upload> Check<'_, B> {
    fn both(&self, values: &[f32], width: usize) -> (B::Rows, Matrix) {
        let made = self.backend.input(values, width).and_then(|rows| Ok((rows, Reference.input(values, width)?)));
        made.unwrap_or_else(|error| panic!("input: {error}"))
    }

    fn read(&self, rows: &B::Rows) -> Result<Vec<f32>> {
        Ok(pollster::block_on(self.backend.read(&[rows]))?.concat())
    }

    fn assert_close(&self, got: &B::Rows, want: &Matrix, tolerance: f64, case: &str) -> Result<()> {
        let (got, want) = (self.read(got)?, want.concat());
        assert_eq!(got.len(), want.len(), "{case}");
        for (got, want) in got.iter().zip(want) {
            assert!((f64::from(*got) - want).abs() <= tolerance * (1.0 + want.abs()), "{case}: {got} is not {want}");
        }
        Ok(())
    }

    /// The inputs are 64ths with 127 as each row's largest, so that rounding them to 8 bits is exact.
    fn product(
        &self,
        weights: &[f32],
        mut levels: Vec<f32>,
        inputs: usize,
        bits: usize,
        activation: Activation,
    ) -> Result<()> {
        levels.chunks_mut(inputs).for_each(|row| row[inputs / 2] = 127.0);
        let (x, reference_x) = self.both(&levels.iter().map(|level| level / 64.0).collect::<Vec<_>>(), inputs);
        let weight = Quantized::linear(weights, inputs, bits);
        let bias = random(&mut Rng::with_seed(0), weight.rows(), 1.0);
        let want = Reference.linear(&reference_x, &Reference.upload_linear(&weight, &bias)?, activation)?;
        let got = self.backend.linear(&x, &self.backend.upload_linear(&weight, &bias)?, activation)?;
        self.assert_close(
            &got,
            &want,
            5e-5,
            &format!("linear, {bits} bits, {} × {inputs} to {}", want.len(), weight.rows()),
        )
    }

    /// Linear layers of every bit width, on shapes around the tiles' edges and at the extremes of their sums.
    fn linear(&self) -> Result<()> {
        let mut rng = Rng::with_seed(1);
        let edges = [(1, 1), (64, 64), (65, 65), (63, 129), (128, 33), (130, 3), (129, 65), (192, 64), (191, 129)];
        for case in 0..80 {
            let (rows, outputs) = edges.get(case).copied().unwrap_or((rng.usize(1..14), rng.usize(1..70)));
            let inputs = 16 * rng.usize(1..26);
            let levels = (0..rows * inputs).map(|_| f32::from(rng.i8(-127..=127))).collect();
            let activation = if rng.bool() { Activation::Gelu } else { Activation::None };
            self.product(
                &random(&mut rng, outputs * inputs, 0.2),
                levels,
                inputs,
                rng.usize(Quantized::LINEAR_BITS),
                activation,
            )?;
        }
        let (weights, levels) =
            ([[1.0; 1536], [-1.0; 1536]].concat(), [[127.0; 1536], [-127.0; 1536], [0.0; 1536]].concat());
        Quantized::LINEAR_BITS
            .into_iter()
            .try_for_each(|bits| self.product(&weights, levels.clone(), 1536, bits, Activation::None))
    }

    /// A row's result is the same, bit for bit, whatever else is in its batch.
    fn independence(&self) -> Result<()> {
        let mut rng = Rng::with_seed(2);
        let layer =
            self.backend.upload_linear(&Quantized::linear(&random(&mut rng, 40 * 64, 1.0), 64, 5), &[0.5; 40])?;
        let mut values = random(&mut rng, 139 * 64, 3.0);
        values[..64].fill(0.0);
        let apply = |values: &[f32]| {
            self.read(&self.backend.linear(&self.backend.input(values, 64)?, &layer, Activation::Gelu)?)
        };
        assert_eq!(apply(&values)?, values.chunks(64).map(apply).collect::<Result<Vec<_>>>()?.concat());
        Ok(())
    }

    /// Layer norm, with and without a residual.
    fn norm(&self) -> Result<()> {
        let mut rng = Rng::with_seed(3);
        for _ in 0..30 {
            let (rows, width) = (rng.usize(1..6), 16 * rng.usize(1..50));
            let (weight, bias) = (random(&mut rng, width, 2.0), random(&mut rng, width, 1.0));
            let [x, residual] = [(); 2].map(|()| self.both(&random(&mut rng, rows * width, 9.0), width));
            let residual = Some(&residual).filter(|_| rng.bool());
            let got =
                self.backend.norm(&x.0, residual.map(|r| &r.0), &self.backend.upload_norm(&weight, &bias, 1e-12)?)?;
            let want = Reference.norm(&x.1, residual.map(|r| &r.1), &Reference.upload_norm(&weight, &bias, 1e-12)?)?;
            self.assert_close(&got, &want, 1e-5, &format!("norm, {rows} × {width}"))?;
        }
        Ok(())
    }

    /// Attention under block masks, with queries and keys that differ in number.
    fn attention(&self) -> Result<()> {
        let mut rng = Rng::with_seed(4);
        for _ in 0..30 {
            let (mut blocks, mut queries, mut keys) = (Vec::new(), 0, 0);
            for _ in 0..rng.usize(1..4) {
                let shared = keys..keys + rng.usize(1..40);
                keys = shared.end;
                for _ in 0..rng.usize(1..4) {
                    let block = Block {
                        queries: queries..queries + rng.usize(1..22),
                        shared: shared.clone(),
                        own: keys..keys + rng.usize(0..7),
                    };
                    (queries, keys) = (block.queries.end, block.own.end);
                    blocks.push(block);
                }
            }
            let heads = rng.usize(1..4);
            let width = heads * 16 * rng.usize(1..5);
            let [q, k, v] = [queries, keys, keys].map(|rows| self.both(&random(&mut rng, rows * width, 3.0), width));
            let got = self.backend.attention(&q.0, &k.0, &v.0, heads, &blocks)?;
            self.assert_close(
                &got,
                &Reference.attention(&q.1, &k.1, &v.1, heads, &blocks)?,
                3e-5,
                &format!("attention, {blocks:?}"),
            )?;
        }
        Ok(())
    }

    /// Embedding tables of every bit width, gathering and adding.
    fn lookups(&self) -> Result<()> {
        let (mut rng, backend) = (Rng::with_seed(5), self.backend);
        for bits in 2..=8 {
            let (width, count) = (16 * rng.usize(1..6), rng.usize(1..20));
            let tables = [bits, 8].map(|bits| Quantized::table(&random(&mut rng, 9 * width, 1.0), width, bits));
            let [a, b, rows] =
                [9, 9, count as u32].map(|end| (1..count).map(|_| rng.u32(..end)).chain([end - 1]).collect::<Vec<_>>());
            let got =
                backend.embed(&[(&backend.upload_table(&tables[0])?, &a), (&backend.upload_table(&tables[1])?, &b)])?;
            let want = Reference
                .embed(&[(&Reference.upload_table(&tables[0])?, &a), (&Reference.upload_table(&tables[1])?, &b)])?;
            let got = backend.add(&got, &backend.gather(&got, &rows)?)?;
            self.assert_close(
                &got,
                &Reference.add(&want, &Reference.gather(&want, &rows)?)?,
                1e-6,
                &format!("lookups, {bits} bits"),
            )?;
        }
        Ok(())
    }

    /// Combining, stacking and pooling, with values large enough to saturate a gate.
    fn elements(&self) -> Result<()> {
        let (mut rng, backend) = (Rng::with_seed(6), self.backend);
        for size in [0.01, 1.0, 8.0, 200.0] {
            let (rows, width) = (rng.usize(3..20), 16 * rng.usize(1..9));
            let [a, b] = [(); 2].map(|()| self.both(&random(&mut rng, rows * width, size), width));
            for how in [Combine::Add, Combine::Subtract, Combine::Multiply, Combine::SigmoidOfSum, Combine::TanhOfSum] {
                let want = Reference.combine(&a.1, &b.1, how)?;
                self.assert_close(&backend.combine(&a.0, &b.0, how)?, &want, 3e-5, &format!("{how:?} of ±{size}"))?;
            }
            let (got, want) = (backend.stack(&a.0, &b.0)?, Reference.stack(&a.1, &b.1)?);
            self.assert_close(&got, &want, 0.0, "stack")?;
            let ranges = [0..1, 1..rows + 1, 2..2 * rows];
            self.assert_close(&backend.pool(&got, &ranges)?, &Reference.pool(&want, &ranges)?, 0.0, "pool")?;
        }
        Ok(())
    }

    /// Runs every check.
    pub fn all(&self) -> Result<()> {
        [Self::linear, Self::independence, Self::norm, Self::attention, Self::lookups, Self::elements]
            .iter()
            .try_for_each(|check| check(self))
    }
}
