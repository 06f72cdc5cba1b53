//! Matrix products in fixed point on x86, with `G` elements to a 32-bit group.
//!
//! At 16 bits, each vector is scaled to a Euclidean length of [`LENGTH`]. No sum of two elements can then overflow 16
//! bits, and by Cauchy–Schwarz no dot product can overflow 32. At 8 bits, its largest element is scaled to 127.

use std::arch::x86_64::{
    _mm_madd_epi16, _mm256_add_epi16, _mm256_add_epi32, _mm256_madd_epi16, _mm512_dpbusd_epi32, _mm512_dpwssd_epi32,
};

use fearless_simd::prelude::*;
use fearless_simd::{Avx2, Avx512, Level, i32x4, i32x8};
use rayon::prelude::*;
use undertone_cpu::math::{self, ROUNDER};

use super::matmul::{Precision, Vectors};

const LENGTH: f32 = 16_000.0;
/// Vectors that one task packs, or takes of the left operand. Those stay in the second-level cache.
const BLOCK: usize = 64;

/// Adds the dot product of two groups with two others to each 32-bit sum.
trait MultiplyAdd<const G: usize>: Simd {
    /// Vectors of the right operand that are interleaved in memory.
    const PANEL: usize = 2 * Self::i32s::LEN;

    /// Whether the sums also take each operand's first pair times its second, which must then be taken off.
    const CROSS_TERMS: bool;

    fn multiply_add(self, sums: Self::i32s, a: [Self::i32s; 2], b: [Self::i32s; 2]) -> Self::i32s;
}

impl MultiplyAdd<2> for Avx2 {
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

impl MultiplyAdd<2> for Avx512 {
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

/// The right operand is unsigned: each of its bytes is 128 too large.
impl MultiplyAdd<4> for Avx512 {
    const CROSS_TERMS: bool = false;

    #[inline(always)]
    fn multiply_add(self, sums: Self::i32s, a: [Self::i32s; 2], b: [Self::i32s; 2]) -> Self::i32s {
        // SAFETY: as above.
        unsafe {
            _mm512_dpbusd_epi32(_mm512_dpbusd_epi32(sums.into(), b[0].into(), a[0].into()), b[1].into(), a[1].into())
                .simd_into(self)
        }
    }
}

/// Groups in a packed vector. The kernel takes two at a time.
fn groups<const G: usize>(depth: usize) -> usize {
    depth.div_ceil(G).next_multiple_of(2)
}

/// `None` if the processor lacks the instructions.
pub(super) fn dots(a: Vectors, b: Vectors, precision: Precision) -> Option<Vec<f32>> {
    let level = Level::new();
    let wide = level.as_avx512().map(|simd| match precision {
        Precision::Fixed8 => multiply::<_, 4, 8>(simd, a, b),
        _ => multiply::<_, 2, 8>(simd, a, b),
    });
    wide.or_else(|| level.as_avx2().map(|simd| multiply::<_, 2, 4>(simd, a, b)))
}

/// Up to [`BLOCK`] vectors as `[panel][group][vector]`. Element `k` is grouped with element `k + groups`, and so on, so
/// that rows and columns both pack with contiguous loads.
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
    fn new<S: MultiplyAdd<G>, const G: usize>(simd: S, x: Vectors, first: usize, panel: usize, right: bool) -> Self {
        let (count, groups) = (BLOCK.min(x.count - first), groups::<G>(x.depth));
        let mut memory = vec![0; count.next_multiple_of(panel) * groups + 16];
        let start = memory.as_ptr().align_offset(64).min(16);
        let panels = &mut memory[start..];
        let zero = if G == 4 && right { i32::from_ne_bytes([128; 4]) } else { 0 };
        // Each vector's squared length, or at 8 bits its largest square.
        let mut squares = [0.0f32; BLOCK];
        if x.are_rows {
            let mut grouped = vec![0; groups];
            for (index, row) in x.values[first * x.depth..].chunks_exact(x.depth).take(count).enumerate() {
                squares[index] = if G == 4 {
                    f32::from_bits(row.iter().fold(0, |top, x| top.max((x * x).to_bits())))
                } else {
                    let (body, tail) = row.split_at(x.depth / 16 * 16);
                    math::dot(simd, body, body) + tail.iter().map(|x| x * x).sum::<f32>()
                };
                let factor = factor::<G>(squares[index]);
                grouped.fill(zero);
                for (part, values) in row.chunks(groups).enumerate() {
                    grouped
                        .iter_mut()
                        .zip(values)
                        .for_each(|(group, value)| *group ^= field::<G>(value * factor, part));
                }
                for (slots, group) in panels[index / panel * panel * groups..].chunks_exact_mut(panel).zip(&grouped) {
                    slots[index % panel] = *group;
                }
            }
        } else {
            let spare = &mut [0.0; BLOCK];
            for k in 0..x.depth {
                for (square, value) in squares.iter_mut().zip(strip(x, k, first, spare)) {
                    let new = value * value;
                    *square = if G == 4 { f32::from_bits(square.to_bits().max(new.to_bits())) } else { *square + new };
                }
            }
            let factors = squares.map(factor::<G>);
            for k in 0..groups {
                let mut grouped = [zero; BLOCK];
                for part in 0..G {
                    let values = strip(x, k + part * groups, first, spare);
                    for i in 0..BLOCK {
                        grouped[i] ^= field::<G>(values[i] * factors[i], part);
                    }
                }
                for (values, grouped) in panels.chunks_exact_mut(panel * groups).zip(grouped.chunks_exact(panel)) {
                    values[k * panel..][..panel].copy_from_slice(grouped);
                }
            }
        }
        let mut starts = [0; BLOCK];
        for (values, starts) in panels.chunks_exact(panel * groups).zip(starts.chunks_exact_mut(panel)) {
            if S::CROSS_TERMS {
                for at in (0..panel).step_by(4) {
                    starts[at..at + 4].copy_from_slice(&cross_terms(simd, values, panel, at));
                }
            } else if G == 4 && !right {
                let mut sums = i32x8::splat(simd, 0);
                for group in values.chunks_exact(8).map(
                    #[inline(always)]
                    |group| i32x8::from_slice(simd, group),
                ) {
                    sums += (group >> 24) + ((group << 8) >> 24) + ((group << 16) >> 24) + ((group << 24) >> 24);
                }
                (sums * -128).store_slice(starts);
            }
        }
        Self { memory, start, starts, steps: squares.map(|square| square.sqrt() / reach::<G>()) }
    }

    /// The panel that starts at vector `first`.
    #[inline(always)]
    fn panel(&self, first: usize, panel: usize, groups: usize) -> &[i32] {
        &self.memory[self.start + first * groups..][..panel * groups]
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

/// What a vector's length, or its largest element, is scaled to.
const fn reach<const G: usize>() -> f32 {
    if G == 4 { 127.0 } else { LENGTH }
}

/// Scales a vector to its [`reach`]. One whose squares underflow counts as zero.
#[inline(always)]
fn factor<const G: usize>(square: f32) -> f32 {
    if square > 1e-35 { reach::<G>() / square.sqrt() } else { 0.0 }
}

/// A rounded value in its part of a group.
#[inline(always)]
fn field<const G: usize>(value: f32, part: usize) -> i32 {
    (((value + ROUNDER).to_bits() & ((1 << (32 / G)) - 1)) << (part * 32 / G)) as i32
}

/// A register tile has `ROWS` rows and is two SIMD vectors wide.
fn multiply<S: MultiplyAdd<G>, const G: usize, const ROWS: usize>(simd: S, a: Vectors, b: Vectors) -> Vec<f32> {
    let pack = |block: usize| {
        simd.vectorize(
            #[inline(always)]
            || Packed::new::<S, G>(simd, b, block * BLOCK, S::PANEL, true),
        )
    };
    let right: Vec<_> = (0..b.count.div_ceil(BLOCK)).into_par_iter().map(pack).collect();
    let block = |block: usize, out: &mut [f32]| {
        let left = simd.vectorize(
            #[inline(always)]
            || Packed::new::<S, G>(simd, a, block * BLOCK, ROWS, false),
        );
        simd.vectorize(
            #[inline(always)]
            || {
                for column in (0..b.count).step_by(S::PANEL) {
                    for (tile_index, out) in out.chunks_mut(ROWS * b.count).enumerate() {
                        let (left, right) = ((&left, tile_index * ROWS), (&right[column / BLOCK], column % BLOCK));
                        tile::<S, G, ROWS>(
                            simd,
                            groups::<G>(a.depth),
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
fn tile<S: MultiplyAdd<G>, const G: usize, const ROWS: usize>(
    simd: S,
    groups: usize,
    left: (&Packed, usize),
    right: (&Packed, usize),
    out: &mut [f32],
    width: usize,
    columns: usize,
) {
    let lanes = S::i32s::LEN;
    let (a, b) = (left.0.panel(left.1, ROWS, groups), right.0.panel(right.1, S::PANEL, groups));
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
