//! Matrix products in 16-bit fixed point on x86.
//!
//! Each vector is scaled to a Euclidean length of [`LENGTH`]. No sum of two elements can then overflow 16 bits,
//! and by Cauchy–Schwarz no dot product can overflow 32.

use std::arch::x86_64::{_mm_madd_epi16, _mm256_add_epi16, _mm256_add_epi32, _mm256_madd_epi16, _mm512_dpwssd_epi32};

use fearless_simd::prelude::*;
use fearless_simd::{Avx2, Avx512, Level, i32x4};
use rayon::prelude::*;
use undertone_cpu::math::{self, ROUNDER};

use super::matmul::Vectors;

const LENGTH: f32 = 16_000.0;
/// Vectors that one task packs, or takes of the left operand. Those stay in the second-level cache.
const BLOCK: usize = 64;

/// Adds the dot product of two pairs of 16-bit numbers with two others to each 32-bit sum.
trait MultiplyAdd: Simd {
    /// Vectors of the right operand that are interleaved in memory.
    const PANEL: usize = 2 * Self::i32s::LEN;

    /// Whether the sums also take each operand's first pair times its second, which must then be taken off.
    const CROSS_TERMS: bool;

    fn multiply_add(self, sums: Self::i32s, a: [Self::i32s; 2], b: [Self::i32s; 2]) -> Self::i32s;
}

impl MultiplyAdd for Avx2 {
    const CROSS_TERMS: bool = true;

    /// Winograd's inner product (1968), `(a₀ + b₁)(a₁ + b₀)`, trades a multiplication for an addition, of which the
    /// processor does twice as many: a fifth faster on Zen 3. It is exact modulo 2³².
    #[inline(always)]
    fn multiply_add(self, sums: Self::i32s, a: [Self::i32s; 2], b: [Self::i32s; 2]) -> Self::i32s {
        // SAFETY: the token proves that the processor has AVX2.
        unsafe {
            let (left, right) =
                (_mm256_add_epi16(a[0].into(), b[1].into()), _mm256_add_epi16(a[1].into(), b[0].into()));
            _mm256_add_epi32(sums.into(), _mm256_madd_epi16(left, right)).simd_into(self)
        }
    }
}

impl MultiplyAdd for Avx512 {
    const CROSS_TERMS: bool = false;

    #[inline(always)]
    fn multiply_add(self, sums: Self::i32s, a: [Self::i32s; 2], b: [Self::i32s; 2]) -> Self::i32s {
        // SAFETY: the token stands for Ice Lake's extensions, which include VNNI.
        unsafe {
            _mm512_dpwssd_epi32(_mm512_dpwssd_epi32(sums.into(), a[0].into(), b[0].into()), a[1].into(), b[1].into())
                .simd_into(self)
        }
    }
}

/// Pairs in a packed vector. The kernel takes two at a time.
fn pairs(depth: usize) -> usize {
    depth.div_ceil(2).next_multiple_of(2)
}

/// `None` if the processor lacks the instructions.
pub(super) fn dots(a: Vectors, b: Vectors) -> Option<Vec<f32>> {
    let level = Level::new();
    let wide = level.as_avx512().map(|simd| multiply::<_, 8>(simd, a, b));
    wide.or_else(|| level.as_avx2().map(|simd| multiply::<_, 4>(simd, a, b)))
}

/// Up to [`BLOCK`] vectors as `[panel][pair][vector]`. Element `k` pairs with element `k + pairs`, so that rows and
/// columns both pack with contiguous loads.
struct Packed {
    memory: Vec<i32>,
    /// Where the first cache line starts in `memory`.
    start: usize,
    steps: [f32; BLOCK],
    /// What each vector's sums start at.
    starts: [i32; BLOCK],
}

impl Packed {
    /// Packs the vectors from `first` on, in panels of `panel`.
    #[inline(always)]
    fn new<S: MultiplyAdd>(simd: S, x: Vectors, first: usize, panel: usize) -> Self {
        let (count, pairs) = (BLOCK.min(x.count - first), pairs(x.depth));
        let mut memory = vec![0; count.next_multiple_of(panel) * pairs + 16];
        let start = memory.as_ptr().align_offset(64).min(16);
        let panels = &mut memory[start..];
        let mut squares = [0.0; BLOCK];
        if x.are_rows {
            let mut paired = vec![0; pairs];
            for (index, row) in x.values[first * x.depth..].chunks_exact(x.depth).take(count).enumerate() {
                let (body, tail) = row.split_at(x.depth / 16 * 16);
                squares[index] = math::dot(simd, body, body) + tail.iter().map(|x| x * x).sum::<f32>();
                let (factor, (low, high)) = (factor(squares[index]), row.split_at(pairs.min(x.depth)));
                for (paired, low) in paired.iter_mut().zip(low).skip(high.len()) {
                    *paired = pair(*low, 0.0, factor);
                }
                for ((paired, low), high) in paired.iter_mut().zip(low).zip(high) {
                    *paired = pair(*low, *high, factor);
                }
                for (slots, paired) in panels[index / panel * panel * pairs..].chunks_exact_mut(panel).zip(&paired) {
                    slots[index % panel] = *paired;
                }
            }
        } else {
            let [low, high] = &mut [[0.0; BLOCK]; 2];
            for k in 0..x.depth {
                for (square, value) in squares.iter_mut().zip(strip(x, k, first, low)) {
                    *square += value * value;
                }
            }
            let factors = squares.map(factor);
            for k in 0..pairs {
                let (low, high, mut paired) = (strip(x, k, first, low), strip(x, k + pairs, first, high), [0; BLOCK]);
                for i in 0..BLOCK {
                    paired[i] = pair(low[i], high[i], factors[i]);
                }
                for (panel_values, paired) in panels.chunks_exact_mut(panel * pairs).zip(paired.chunks_exact(panel)) {
                    panel_values[k * panel..][..panel].copy_from_slice(paired);
                }
            }
        }
        let mut starts = [0; BLOCK];
        if S::CROSS_TERMS {
            for (values, starts) in panels.chunks_exact(panel * pairs).zip(starts.chunks_exact_mut(panel)) {
                for at in (0..panel).step_by(4) {
                    starts[at..at + 4].copy_from_slice(&cross_terms(simd, values, panel, at));
                }
            }
        }
        Self { memory, start, starts, steps: squares.map(|square| square.sqrt() / LENGTH) }
    }

    /// The panel that starts at vector `first`.
    #[inline(always)]
    fn panel(&self, first: usize, panel: usize, pairs: usize) -> &[i32] {
        &self.memory[self.start + first * pairs..][..panel * pairs]
    }
}

/// For four vectors of a panel: minus the sum of each even pair times the next one.
#[inline(always)]
fn cross_terms<S: Simd>(simd: S, values: &[i32], panel: usize, first: usize) -> [i32; 4] {
    let mut sums = i32x4::splat(simd, 0);
    for two in values.chunks_exact(2 * panel) {
        let (even, odd) =
            (i32x4::from_slice(simd, &two[first..][..4]), i32x4::from_slice(simd, &two[panel + first..][..4]));
        // SAFETY: every x86-64 processor has SSE2.
        let products: i32x4<S> = unsafe { _mm_madd_epi16(even.into(), odd.into()) }.simd_into(simd);
        sums -= products;
    }
    sums.into()
}

/// Element `k` of [`BLOCK`] columns, with zeros past the matrix's edges.
#[inline(always)]
fn strip<'a>(x: Vectors<'a>, k: usize, first: usize, spare: &'a mut [f32; BLOCK]) -> &'a [f32; BLOCK] {
    let row = x.values.get(k * x.count + first..(k + 1) * x.count).unwrap_or_default();
    if let Some(whole) = row.first_chunk() {
        return whole;
    }
    spare.fill(0.0);
    spare[..row.len()].copy_from_slice(row);
    spare
}

/// Scales a vector to [`LENGTH`]. One whose squares underflow counts as zero.
#[inline(always)]
fn factor(squared_length: f32) -> f32 {
    if squared_length > 1e-35 { LENGTH / squared_length.sqrt() } else { 0.0 }
}

#[inline(always)]
fn pair(low: f32, high: f32, factor: f32) -> i32 {
    ((low * factor + ROUNDER).to_bits() & 0xffff | (high * factor + ROUNDER).to_bits() << 16) as i32
}

/// A register tile has `ROWS` rows and is two SIMD vectors wide.
fn multiply<S: MultiplyAdd, const ROWS: usize>(simd: S, a: Vectors, b: Vectors) -> Vec<f32> {
    let pack = |block: usize| {
        simd.vectorize(
            #[inline(always)]
            || Packed::new(simd, b, block * BLOCK, S::PANEL),
        )
    };
    let right: Vec<_> = (0..b.count.div_ceil(BLOCK)).into_par_iter().map(pack).collect();
    let block = |block: usize, out: &mut [f32]| {
        let left = simd.vectorize(
            #[inline(always)]
            || Packed::new(simd, a, block * BLOCK, ROWS),
        );
        simd.vectorize(
            #[inline(always)]
            || {
                for column in (0..b.count).step_by(S::PANEL) {
                    for (tile_index, out) in out.chunks_mut(ROWS * b.count).enumerate() {
                        let (left, right) = ((&left, tile_index * ROWS), (&right[column / BLOCK], column % BLOCK));
                        tile::<S, ROWS>(
                            simd,
                            pairs(a.depth),
                            left,
                            right,
                            &mut out[column..],
                            b.count,
                            b.count - column,
                        );
                    }
                }
            },
        );
    };
    super::build(a.count * b.count, BLOCK * b.count, block).0
}

/// `ROWS` vectors of `left` against a panel of `right`, each given with its first vector.
#[inline(always)]
fn tile<S: MultiplyAdd, const ROWS: usize>(
    simd: S,
    pairs: usize,
    left: (&Packed, usize),
    right: (&Packed, usize),
    out: &mut [f32],
    width: usize,
    columns: usize,
) {
    let lanes = S::i32s::LEN;
    let (a, b) = (left.0.panel(left.1, ROWS, pairs), right.0.panel(right.1, S::PANEL, pairs));
    let mut sums = [[S::i32s::splat(simd, 0); 2]; ROWS];
    for (sums, start) in sums.iter_mut().zip(&left.0.starts[left.1..][..ROWS]) {
        for (half, sum) in sums.iter_mut().enumerate() {
            *sum = S::i32s::from_slice(simd, &right.0.starts[right.1 + half * lanes..][..lanes]) + *start;
        }
    }
    for (a, b) in a.chunks_exact(2 * ROWS).zip(b.chunks_exact(2 * S::PANEL)) {
        let mut loaded = [S::i32s::splat(simd, 0); 4];
        for (loaded, b) in loaded.iter_mut().zip(b.chunks_exact(lanes)) {
            *loaded = S::i32s::from_slice(simd, b);
        }
        for (row, sums) in sums.iter_mut().enumerate() {
            let a = [S::i32s::splat(simd, a[row]), S::i32s::splat(simd, a[ROWS + row])];
            *sums = [
                simd.multiply_add(sums[0], a, [loaded[0], loaded[2]]),
                simd.multiply_add(sums[1], a, [loaded[1], loaded[3]]),
            ];
        }
    }
    for ((out, sums), step) in out.chunks_mut(width).zip(sums).zip(&left.0.steps[left.1..]) {
        for (half, sum) in sums.into_iter().enumerate() {
            let at = half * lanes;
            let values =
                sum.to_float::<S::f32s>() * S::f32s::from_slice(simd, &right.0.steps[right.1 + at..][..lanes]) * *step;
            if at + lanes <= columns {
                values.store_slice(&mut out[at..at + lanes]);
            } else if at < columns {
                out[at..columns].copy_from_slice(&values.as_slice()[..columns - at]);
            }
        }
    }
}
