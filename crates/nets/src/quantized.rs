//! Matrices rounded to a few bits, as model files hold them.

use std::borrow::Cow;

use crate::{Error, Result};

/// A matrix whose value is `(code − 2^(bits−1)) · scale`, with one scale a row.
#[derive(Clone, Debug, PartialEq)]
pub struct Quantized<'a> {
    columns: usize,
    bits: usize,
    codes: Cow<'a, [u8]>,
    scales: Vec<f32>,
}

impl<'a> Quantized<'a> {
    /// The bits that a linear layer's weights may have. WebAssembly's relaxed dot product is exact only up to 7.
    pub const LINEAR_BITS: std::ops::RangeInclusive<usize> = 4..=7;

    /// Wraps packed codes: each 8 take `bits` bytes, lowest bits first.
    pub fn new(columns: usize, bits: usize, codes: &'a [u8], scales: Vec<f32>) -> Result<Self> {
        let size = (columns / 8).checked_mul(bits).and_then(|row| row.checked_mul(scales.len()));
        if !(2..=8).contains(&bits) || columns == 0 || !columns.is_multiple_of(8) || size != Some(codes.len()) {
            let (bytes, rows) = (codes.len(), scales.len());
            return Err(Error::Weights(format!("{bytes} bytes are no {rows} × {columns} matrix of 2 to 8 bits")));
        }
        Ok(Self { columns, bits, codes: Cow::Borrowed(codes), scales })
    }

    /// Rounds an embedding table, giving each row the scale with the least squared error.
    pub fn table(values: &[f32], columns: usize, bits: usize) -> Quantized<'static> {
        Self::round(values, columns, bits, false, |_| true)
    }

    /// Rounds a linear layer's weights, and keeps the bound that [`Self::run`] describes.
    pub fn linear(values: &[f32], columns: usize, bits: usize) -> Quantized<'static> {
        Self::bounded(values, columns, bits, false)
    }

    /// The same for weights that may have been fine-tuned from rounded ones: with dither, from 6 bits on.
    pub fn tuned(values: &[f32], columns: usize, bits: usize) -> Quantized<'static> {
        Self::bounded(values, columns, bits, bits >= 6)
    }

    fn bounded(values: &[f32], columns: usize, bits: usize, dithered: bool) -> Quantized<'static> {
        let fits = |run: &[f32], half: usize| {
            let pairs = run.chunks_exact(4).map(|group| group[2 * half].abs() + group[2 * half + 1].abs());
            pairs.sum::<f32>() * 127.0 <= f32::from(i16::MAX)
        };
        Self::round(values, columns, bits, dithered, |row| {
            row.chunks(4 * run(bits)).all(|run| fits(run, 0) && fits(run, 1))
        })
    }

    fn round(
        values: &[f32],
        columns: usize,
        bits: usize,
        dithered: bool,
        allowed: impl Fn(&[f32]) -> bool,
    ) -> Quantized<'static> {
        let offset = (1 << (bits - 1)) as f32;
        let mut codes = Vec::with_capacity(values.len() / 8 * bits);
        let mut scales = Vec::with_capacity(values.len() / columns);
        let mut levels = vec![0.0; columns];
        for row in values.chunks_exact(columns) {
            let mut scale = best_scale(row, offset);
            loop {
                for (column, (level, value)) in levels.iter_mut().zip(row).enumerate() {
                    let dither = if dithered { dither(scales.len() * columns + column) } else { 0.0 };
                    *level = nearest(value / scale + dither, offset);
                }
                if allowed(&levels) || !scale.is_finite() {
                    break;
                }
                scale *= 1.03;
            }
            for group in levels.chunks_exact(8) {
                let packed = group.iter().rev().fold(0, |packed, level| packed << bits | (level + offset) as u64);
                codes.extend(&packed.to_le_bytes()[..bits]);
            }
            scales.push(scale);
        }
        Quantized { columns, bits, codes: Cow::Owned(codes), scales }
    }

    /// A copy that borrows nothing.
    pub fn to_owned(&self) -> Quantized<'static> {
        Quantized { codes: Cow::Owned(self.codes.to_vec()), scales: self.scales.clone(), ..*self }
    }

    /// A matrix like this one, of rows that may come from several with the same columns and bits.
    pub fn of_rows<'r>(&self, rows: impl Iterator<Item = (&'r Quantized<'r>, usize)>) -> Quantized<'static> {
        let (mut codes, mut scales, length) = (Vec::new(), Vec::new(), self.columns / 8 * self.bits);
        for (matrix, row) in rows {
            assert_eq!((matrix.columns, matrix.bits), (self.columns, self.bits), "of_rows: the matrices differ");
            codes.extend(&matrix.codes[row * length..][..length]);
            scales.push(matrix.scales[row]);
        }
        Quantized { codes: Cow::Owned(codes), scales, ..*self }
    }

    /// Rows of the matrix.
    pub fn rows(&self) -> usize {
        self.scales.len()
    }

    /// Columns of the matrix.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// Bits a code.
    pub fn bits(&self) -> usize {
        self.bits
    }

    /// The code that stands for zero.
    pub fn offset(&self) -> u8 {
        1 << (self.bits - 1)
    }

    /// The packed codes.
    pub fn codes(&self) -> &[u8] {
        &self.codes
    }

    /// Each row's scale.
    pub fn scales(&self) -> &[f32] {
        &self.scales
    }

    /// For how many groups of 4 columns a kernel may sum products in 16 bits.
    ///
    /// Within each such run of a linear layer's row, the first two weights of all groups have magnitudes that add up
    /// to at most 258, and so have the last two. Against activations of at most 127, neither sum overflows.
    pub fn run(&self) -> usize {
        run(self.bits)
    }

    /// One row's codes, 8 at a time.
    #[inline]
    pub fn row_codes(&self, row: usize) -> impl Iterator<Item = [u8; 8]> {
        let bits = self.bits;
        let start = row * (self.columns / 8) * bits;
        let (quad, pair, single) = ((1u64 << (4 * bits)) - 1, (1u64 << (2 * bits)) - 1, (1u64 << bits) - 1);
        let (pairs, singles) = (pair * 0x1_0000_0001, single * 0x1_0001_0001_0001);
        (0..self.columns / 8).map(move |group| {
            let rest = &self.codes[start + group * bits..];
            let x = match rest.first_chunk() {
                Some(bytes) => u64::from_le_bytes(*bytes),
                None => rest.iter().rev().fold(0, |x, &byte| x << 8 | u64::from(byte)),
            };
            // Spread the fields in three halvings: to 32-bit, 16-bit and 8-bit lanes.
            let x = (x & quad) | (x >> (4 * bits) & quad) << 32;
            let x = (x & pairs) | (x >> (2 * bits) & pairs) << 16;
            ((x & singles) | (x >> bits & singles) << 8).to_le_bytes()
        })
    }

    /// Adds one row's values to `sums`.
    #[inline]
    pub fn add_row(&self, row: usize, sums: &mut [f32]) {
        let (offset, scale) = (f32::from(self.offset()), self.scales[row]);
        for (sums, codes) in sums.as_chunks_mut::<8>().0.iter_mut().zip(self.row_codes(row)) {
            sums.iter_mut().zip(codes).for_each(|(sum, code)| *sum += (f32::from(code) - offset) * scale);
        }
    }

    /// All values, row by row.
    pub fn to_floats(&self) -> Vec<f32> {
        let mut values = vec![0.0; self.rows() * self.columns];
        values.chunks_exact_mut(self.columns).enumerate().for_each(|(row, sums)| self.add_row(row, sums));
        values
    }
}

fn run(bits: usize) -> usize {
    (512 >> bits).min(16)
}

/// The nearest level in `−offset..offset`. Adding 1.5 · 2²³ rounds to a whole number, and vectorises everywhere.
#[inline]
fn nearest(x: f32, offset: f32) -> f32 {
    (x.clamp(-offset, offset - 1.0) + 12_582_912.0) - 12_582_912.0
}

/// Evenly spread over ±½, by multiples of the golden ratio.
///
/// Fine-tuned weights lie just off the coarser grid that they came from, and rounding to the nearest level would pull
/// them back towards it. With dither, rounding has no bias, and from 6 bits on its extra noise is small.
fn dither(index: usize) -> f32 {
    (index as u32).wrapping_mul(0x9e37_79b9) as i32 as f32 / 2f32.powi(32)
}

/// Clipping a few large values buys a finer step for all others; try steps down to half of the unclipped one.
/// With 7 bits or more it gains nothing.
fn best_scale(row: &[f32], offset: f32) -> f32 {
    let unclipped = (row.iter().fold(0.0f32, |max, value| max.max(value.abs())) / (offset - 1.0)).max(1e-20);
    let error = |scale: f32| {
        let mut sums = [0.0f32; 8];
        for group in row.as_chunks::<8>().0 {
            for (sum, value) in sums.iter_mut().zip(group) {
                *sum += (nearest(value * scale.recip(), offset) * scale - value).powi(2);
            }
        }
        sums.iter().sum::<f32>()
    };
    let steps = if offset < 64.0 { 25 } else { 1 };
    let candidates = (0..steps).map(|step| unclipped * (1.0 - 0.02 * step as f32)).map(|scale| (error(scale), scale));
    candidates.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(unclipped, |(_, scale)| scale)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_stays_near_the_values_at_every_width() {
        let mut rng = fastrand::Rng::with_seed(1);
        for bits in 2..=8 {
            let (rows, columns) = (rng.usize(1..9), 8 * rng.usize(1..30));
            let values: Vec<f32> = (0..rows * columns).map(|_| rng.f32() - 0.5).collect();
            let table = Quantized::table(&values, columns, bits);
            let reopened = Quantized::new(columns, bits, table.codes(), table.scales().to_vec()).unwrap();
            let squared: f32 = reopened.to_floats().iter().zip(&values).map(|(a, b)| (a - b).powi(2)).sum();
            let step = 1.0 / ((1 << bits) - 2) as f32;
            assert!((squared / values.len() as f32).sqrt() < 0.33 * step, "{bits} bits");
        }
    }

    #[test]
    fn equal_large_weights_still_fit_16_bit_sums() {
        for bits in Quantized::LINEAR_BITS {
            let layer = Quantized::linear(&[-1.0; 128], 128, bits);
            let level = layer.offset() - layer.row_codes(0).next().unwrap()[0];
            assert!(usize::from(level) * 2 * layer.run() <= 258, "{bits} bits");
            assert!((layer.to_floats()[0] + 1.0).abs() < 0.08, "{bits} bits");
        }
    }

    #[test]
    fn a_small_change_to_rounded_weights_survives_7_bits() {
        let on_grid = |column: usize| if column == 0 { 63.0 } else { (column % 5) as f32 };
        let tuned: Vec<f32> = (0..4096).map(|column| on_grid(column) + if column == 0 { 0.0 } else { 0.1 }).collect();
        let rounded = Quantized::tuned(&tuned, 4096, 7).to_floats();
        let kept = rounded.iter().enumerate().map(|(column, value)| value - on_grid(column)).sum::<f32>() / 4096.0;
        assert!((kept - 0.1).abs() < 0.01, "{kept}");
    }

    #[test]
    fn wrong_sizes_are_refused() {
        for (columns, bits, bytes) in [(8, 5, 4), (12, 4, 4), (8, 9, 9), (0, 4, 0), (usize::MAX - 7, 8, 8)] {
            assert!(Quantized::new(columns, bits, &vec![0; bytes], vec![1.0]).is_err(), "{columns} {bits} {bytes}");
        }
    }
}
