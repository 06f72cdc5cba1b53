//! WebAssembly: two forms of the relaxed dot product, and plain SIMD for engines that lack it or get it wrong.

use std::arch::wasm32::*;

use fearless_simd::prelude::*;
use fearless_simd::{Level, WasmSimd128};

use super::{Choice, Dot};

type Lanes = fearless_simd::i32x4<WasmSimd128>;

#[cfg(not(target_feature = "relaxed-simd"))]
pub(super) fn choices(level: Level) -> [Option<Choice>; 1] {
    [level.as_wasm_simd128().map(Plain).map(Choice::Plain)]
}

/// On x86 without VNNI, engines build the four-way product from the two-way one and a second multiplication, so the
/// two-way one is twice as fast there. That case gives itself away by saturating on operands past 7 bits.
#[cfg(target_feature = "relaxed-simd")]
pub(super) fn choices(level: Level) -> [Option<Choice>; 3] {
    let (a, b) = std::hint::black_box((i8x16_splat(127), u8x16_splat(255)));
    let emulated = i32x4_extract_lane::<0>(i32x4_relaxed_dot_i8x16_i7x16_add(a, b, i32x4_splat(0))) == 2 * 32_767;
    let simd = level.as_wasm_simd128();
    let quads = simd.map(Quads).filter(is_right_unoptimised).map(Choice::RelaxedQuads);
    let pairs = simd.map(Pairs).filter(is_right_unoptimised).map(Choice::RelaxedPairs);
    let plain = simd.map(Plain).map(Choice::Plain);
    if emulated { [pairs, quads, plain] } else { [quads, pairs, plain] }
}

/// On x86 without AVX, V8's baseline compiler lets the two-way product overwrite an operand. The check of the real tile
/// misses that once another instance has had the tile optimised, yet a debugger brings the baseline code back. This
/// function runs too seldom to be optimised, so it always shows what the baseline compiler makes of the instruction.
#[cfg(target_feature = "relaxed-simd")]
fn is_right_unoptimised<D: Dot<Simd = WasmSimd128>>(dot: &D) -> bool {
    let operands = [i32x4_splat(1), i8x16_splat(-3), i8x16_splat(5)].map(|it| it.simd_into(dot.simd()));
    let [sums, activations, codes]: [Lanes; 3] = std::hint::black_box(operands);
    let sums = dot.dot(sums, activations, codes);
    (if D::NARROW { dot.widen(sums) } else { sums })[0] == 1 + 4 * (-3 * 5)
}

/// `i32x4.relaxed_dot_i8x16_i7x16_add_s`.
#[cfg(target_feature = "relaxed-simd")]
#[derive(Clone, Copy, Debug)]
pub(crate) struct Quads(WasmSimd128);

#[cfg(target_feature = "relaxed-simd")]
impl Dot for Quads {
    type Simd = WasmSimd128;
    const TALL: bool = true;

    #[inline(always)]
    fn simd(self) -> WasmSimd128 {
        self.0
    }

    #[inline(always)]
    fn dot(self, sums: Lanes, activations: Lanes, codes: Lanes) -> Lanes {
        i32x4_relaxed_dot_i8x16_i7x16_add(activations.into(), codes.into(), sums.into()).simd_into(self.0)
    }
}

/// `i16x8.relaxed_dot_i8x16_i7x16_s`.
#[cfg(target_feature = "relaxed-simd")]
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pairs(WasmSimd128);

#[cfg(target_feature = "relaxed-simd")]
impl Dot for Pairs {
    type Simd = WasmSimd128;
    const NARROW: bool = true;

    #[inline(always)]
    fn simd(self) -> WasmSimd128 {
        self.0
    }

    #[inline(always)]
    fn dot(self, sums: Lanes, activations: Lanes, codes: Lanes) -> Lanes {
        i16x8_add(sums.into(), i16x8_relaxed_dot_i8x16_i7x16(activations.into(), codes.into())).simd_into(self.0)
    }

    #[inline(always)]
    fn widen(self, pairs: Lanes) -> Lanes {
        i32x4_extadd_pairwise_i16x8(pairs.into()).simd_into(self.0)
    }
}

/// `i32x4.dot_i16x8_s`, on codes that are widened as they load.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Plain(WasmSimd128);

impl Dot for Plain {
    type Simd = WasmSimd128;
    const GROUP: usize = 2;

    #[inline(always)]
    fn simd(self) -> WasmSimd128 {
        self.0
    }

    #[inline(always)]
    fn load(self, codes: &[u8]) -> Lanes {
        // SAFETY: the slice holds the 8 bytes that are read.
        unsafe { i16x8_load_extend_u8x8(codes[..8].as_ptr()) }.simd_into(self.0)
    }

    #[inline(always)]
    fn dot(self, sums: Lanes, activations: Lanes, codes: Lanes) -> Lanes {
        i32x4_add(sums.into(), i32x4_dot_i16x8(activations.into(), codes.into())).simd_into(self.0)
    }
}
