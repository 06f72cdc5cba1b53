//! Float vector maths, written once for every instruction set. The trainer's fused operations use it too.
//!
//! Everything here must be inlined into a function that `fearless_simd` dispatched, or it loses its instructions.
//! Slices are a whole number of vectors long. The rows of a layer norm are a multiple of 16, and go 16 at a time, so
//! that their sums do not wait on each other. Polynomials go 16 at a time too, since browsers build each constant anew.

use std::ops::Range;

use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use undertone_nets::Combine;

/// Adding this to a float below 2²² rounds it to a whole number, which then stands in the low bits of the sum.
pub const ROUNDER: f32 = 12_582_912.0;

/// Plain WebAssembly's own `max` and `min` take eight instructions on x86, to order NaN and −0.
const SLOW_MAX: bool = cfg!(all(target_arch = "wasm32", not(target_feature = "relaxed-simd")));

/// A vector of any length.
pub trait Floats<S: Simd>: SimdFloat<S, Element = f32> {}

impl<S: Simd, V: SimdFloat<S, Element = f32>> Floats<S> for V {}

/// The larger of each lane.
#[inline(always)]
fn max<S: Simd, V: Floats<S>>(a: V, b: V) -> V {
    if SLOW_MAX { a.simd_lt(b).select(b, a) } else { a.max(b) }
}

#[inline(always)]
fn min<S: Simd, V: Floats<S>>(a: V, b: V) -> V {
    if SLOW_MAX { b.simd_lt(a).select(b, a) } else { a.min(b) }
}

/// `eˣ` for `x ≤ 0`, with a relative error below 4e-6. Never below 1e-26, which keeps later products normal numbers.
#[inline(always)]
pub fn exp<S: Simd, V: Floats<S>>(simd: S, x: V) -> V {
    let x = max(x, V::splat(simd, -60.0)) * std::f32::consts::LOG2_E;
    let rounded = x + ROUNDER;
    let fraction = x - (rounded - ROUNDER);
    // Taylor series of 2^fraction on [−½, ½].
    let mut power = V::splat(simd, 0.001_333_355_8);
    for coefficient in [0.009_618_129, 0.055_504_11, 0.240_226_5, std::f32::consts::LN_2, 1.0] {
        power = power.mul_add(fraction, coefficient);
    }
    V::from_bits(power.to_bits() + (rounded.to_bits() << 23))
}

/// The normal distribution function Φ, so that GELU is `x · Φ(x)`.
///
/// An odd minimax polynomial on ±4.5, pinned to 0 and 1 at the ends; GELU's error is below 2e-5.
#[inline(always)]
pub fn normal_cdf<S: Simd, V: Floats<S>>(simd: S, x: V) -> V {
    const LIMIT: f32 = 4.5;
    let x = min(max(x, V::splat(simd, -LIMIT)), V::splat(simd, LIMIT));
    let t = (x * x).mul_add(2.0 / (LIMIT * LIMIT), -1.0);
    let mut sum = V::splat(simd, -0.001_135_303_9);
    for coefficient in [
        0.004_472_793_5,
        -0.007_557_041,
        0.010_472_244,
        -0.017_588_46,
        0.028_445_346,
        -0.040_428_486,
        0.054_700_807,
        -0.077_175_41,
        0.156_904_62,
    ] {
        sum = sum.mul_add(t, coefficient);
    }
    sum.mul_add(x, 0.5)
}

/// Replaces each value by its GELU.
#[inline(always)]
pub fn gelu<S: Simd>(simd: S, values: &mut [f32]) {
    #[inline(always)]
    fn each<S: Simd, V: Floats<S>>(simd: S, values: &mut [f32]) {
        for chunk in values.chunks_exact_mut(V::LEN) {
            let x = V::from_slice(simd, chunk);
            (x * normal_cdf(simd, x)).store_slice(chunk);
        }
    }
    let (wide, rest) = values.split_at_mut(values.len() / 16 * 16);
    each::<S, f32x16<S>>(simd, wide);
    each::<S, S::f32s>(simd, rest);
}

/// `out = a + b`.
#[inline(always)]
pub fn add(out: &mut [f32], a: &[f32], b: &[f32]) {
    for ((out, a), b) in out.iter_mut().zip(a).zip(b) {
        *out = a + b;
    }
}

/// `1 / (1 + e⁻ˣ)`.
#[inline(always)]
fn sigmoid<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    let (small, one) = (exp(simd, -x.abs()), S::f32s::splat(simd, 1.0));
    x.simd_lt(S::f32s::splat(simd, 0.0)).select(small, one) / (one + small)
}

/// `out = how(a, b)`.
#[inline(always)]
pub fn combine<S: Simd>(simd: S, out: &mut [f32], a: &[f32], b: &[f32], how: Combine) {
    let lanes = S::f32s::LEN;
    for ((out, a), b) in out.chunks_exact_mut(lanes).zip(a.chunks_exact(lanes)).zip(b.chunks_exact(lanes)) {
        let (a, b) = (S::f32s::from_slice(simd, a), S::f32s::from_slice(simd, b));
        match how {
            Combine::Add => a + b,
            Combine::Subtract => a - b,
            Combine::Multiply => a * b,
            Combine::SigmoidOfSum => sigmoid(simd, a + b),
            Combine::TanhOfSum => sigmoid(simd, (a + b) * 2.0).mul_add(2.0, -1.0),
        }
        .store_slice(out);
    }
}

/// Fills a row of `out` for each range of the rows of `x`, with each column's largest value or else zero.
pub fn pool(out: &mut [f32], x: &[f32], ranges: &[Range<usize>], width: usize) {
    out.fill(0.0);
    for (out, rows) in out.chunks_exact_mut(width).zip(ranges) {
        for row in x[rows.start * width..rows.end * width].chunks_exact(width) {
            out.iter_mut().zip(row).for_each(|(out, &x)| *out = if x > *out { x } else { *out });
        }
    }
}

/// `row = row · weight + bias`.
#[inline(always)]
pub fn scale_and_shift<S: Simd>(simd: S, row: &mut [f32], weight: &[f32], bias: &[f32]) {
    for ((chunk, weight), bias) in row.chunks_exact_mut(16).zip(weight.chunks_exact(16)).zip(bias.chunks_exact(16)) {
        f32x16::from_slice(simd, chunk)
            .mul_add(f32x16::from_slice(simd, weight), f32x16::from_slice(simd, bias))
            .store_slice(chunk);
    }
}

/// The sum of `a · b`.
#[inline(always)]
pub fn dot<S: Simd>(simd: S, a: &[f32], b: &[f32]) -> f32 {
    let mut sum = S::f32s::splat(simd, 0.0);
    for (a, b) in a.chunks_exact(S::f32s::LEN).zip(b.chunks_exact(S::f32s::LEN)) {
        sum = S::f32s::from_slice(simd, a).mul_add(S::f32s::from_slice(simd, b), sum);
    }
    sum.reduce_sum()
}

/// The mean of a row.
#[inline(always)]
pub fn mean<S: Simd>(simd: S, row: &[f32]) -> f32 {
    let mut sum = f32x16::splat(simd, 0.0);
    for chunk in row.chunks_exact(16) {
        sum += f32x16::from_slice(simd, chunk);
    }
    sum.reduce_sum() / row.len() as f32
}

/// Shifts and scales a row to mean 0 and variance 1. Returns the factor used.
#[inline(always)]
pub fn standardize<S: Simd>(simd: S, row: &mut [f32], epsilon: f32) -> f32 {
    let (mean, mut squares) = (mean(simd, row), f32x16::splat(simd, 0.0));
    for chunk in row.chunks_exact(16) {
        let centred = f32x16::from_slice(simd, chunk) - mean;
        squares = centred.mul_add(centred, squares);
    }
    let factor = (squares.reduce_sum() / row.len() as f32 + epsilon).sqrt().recip();
    for chunk in row.chunks_exact_mut(16) {
        ((f32x16::from_slice(simd, chunk) - mean) * factor).store_slice(chunk);
    }
    factor
}

/// Replaces a row by the softmax of `scale` times its first `count` values. The rest become next to zero.
#[inline(always)]
pub fn softmax<S: Simd>(simd: S, row: &mut [f32], count: usize, scale: f32) {
    row[count..].fill(-1e30);
    let mut top = S::f32s::splat(simd, f32::MIN);
    for chunk in row.chunks_exact(S::f32s::LEN) {
        top = max(top, S::f32s::from_slice(simd, chunk));
    }
    let top = top.reduce_max();
    let (wide, rest) = row.split_at_mut(row.len() / 16 * 16);
    let share = (exps::<S, f32x16<S>>(simd, wide, top, scale) + exps::<S, S::f32s>(simd, rest, top, scale)).recip();
    for chunk in row.chunks_exact_mut(S::f32s::LEN) {
        (S::f32s::from_slice(simd, chunk) * share).store_slice(chunk);
    }
}

/// Replaces each `x` by `exp((x − top) · scale)`, and returns the sum.
#[inline(always)]
fn exps<S: Simd, V: Floats<S>>(simd: S, values: &mut [f32], top: f32, scale: f32) -> f32 {
    let mut total = V::splat(simd, 0.0);
    for chunk in values.chunks_exact_mut(V::LEN) {
        let weights = exp(simd, (V::from_slice(simd, chunk) - top) * scale);
        total += weights;
        weights.store_slice(chunk);
    }
    total.reduce_sum()
}

/// A matrix inside a slice: element (row, column) is at `row · row_step + column · column_step`.
#[derive(Clone, Copy)]
pub struct Strided<'a> {
    /// The slice, from the first element on.
    pub values: &'a [f32],
    /// Distance between rows.
    pub row_step: usize,
    /// Distance between columns.
    pub column_step: usize,
}

/// `out = a · b` for small matrices of `[rows, depth, columns]`, where `columns` is a whole number of vectors.
/// `b` and `out` come with the distance between their rows.
#[inline(always)]
pub fn product<S: Simd>(
    simd: S,
    [rows, depth, columns]: [usize; 3],
    a: Strided,
    b: (&[f32], usize),
    out: (&mut [f32], usize),
) {
    let lanes = S::f32s::LEN;
    assert!(rows > 0 && depth > 0 && columns.is_multiple_of(lanes));
    assert!((rows - 1) * a.row_step + (depth - 1) * a.column_step < a.values.len());
    assert!((depth - 1) * b.1 + columns <= b.0.len());
    let (out, out_step) = out;
    let mut row = 0;
    while row < rows {
        let tall = rows - row >= 4;
        let mut column = 0;
        while column < columns {
            let wide = columns - column >= 2 * lanes;
            let a = Strided { values: &a.values[row * a.row_step..], ..a };
            let (b, out) = ((&b.0[column..], b.1), (&mut out[row * out_step + column..], out_step));
            // SAFETY: the tile lies within `rows` and `columns`, for which the assertions above hold.
            unsafe {
                match (tall, wide) {
                    (true, true) => tile::<S, 4, 2>(simd, depth, a, b, out),
                    (true, false) => tile::<S, 4, 1>(simd, depth, a, b, out),
                    (false, true) => tile::<S, 1, 2>(simd, depth, a, b, out),
                    (false, false) => tile::<S, 1, 1>(simd, depth, a, b, out),
                }
            }
            column += if wide { 2 * lanes } else { lanes };
        }
        row += if tall { 4 } else { 1 };
    }
}

/// # Safety
/// `a` must hold `ROWS × depth` elements, and `b` `depth` rows of `VECTORS` vectors.
#[inline(always)]
unsafe fn tile<S: Simd, const ROWS: usize, const VECTORS: usize>(
    simd: S,
    depth: usize,
    a: Strided,
    b: (&[f32], usize),
    out: (&mut [f32], usize),
) {
    let lanes = S::f32s::LEN;
    let zero = S::f32s::splat(simd, 0.0);
    let mut sums = [[zero; VECTORS]; ROWS];
    // Running pointers, as the WebAssembly build has no strength reduction.
    let mut rows: [_; ROWS] = std::array::from_fn(|r| a.values.as_ptr().wrapping_add(r * a.row_step));
    let mut next = b.0.as_ptr();
    for _ in 0..depth {
        let mut columns = [zero; VECTORS];
        for (v, column) in columns.iter_mut().enumerate() {
            // SAFETY: within `b` by the caller's promise.
            *column = S::f32s::from_slice(simd, unsafe { std::slice::from_raw_parts(next.add(v * lanes), lanes) });
        }
        next = next.wrapping_add(b.1);
        for (row, sums) in rows.iter_mut().zip(&mut sums) {
            // SAFETY: within `a` by the caller's promise.
            let factor = S::f32s::splat(simd, unsafe { **row });
            *row = row.wrapping_add(a.column_step);
            for (sum, column) in sums.iter_mut().zip(columns) {
                *sum = factor.mul_add(column, *sum);
            }
        }
    }
    for (r, sums) in sums.iter().enumerate() {
        for (v, sum) in sums.iter().enumerate() {
            sum.store_slice(&mut out.0[r * out.1 + v * lanes..][..lanes]);
        }
    }
}
