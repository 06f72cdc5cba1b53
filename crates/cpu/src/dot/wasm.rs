//! WebAssembly: two forms of the relaxed dot product, or plain SIMD for engines without it.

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
pub(super) fn choices(level: Level) -> [Option<Choice>; 2] {
    let (a, b) = std::hint::black_box((i8x16_splat(127), u8x16_splat(255)));
    let emulated = i32x4_extract_lane::<0>(i32x4_relaxed_dot_i8x16_i7x16_add(a, b, i32x4_splat(0))) == 2 * 32_767;
    let simd = level.as_wasm_simd128();
    let (quads, pairs) = (simd.map(Quads).map(Choice::RelaxedQuads), simd.map(Pairs).map(Choice::RelaxedPairs));
    if emulated { [pairs, quads] } else { [quads, pairs] }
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
#[cfg(not(target_feature = "relaxed-simd"))]
#[derive(Clone, Copy, Debug)]
pub(crate) struct Plain(WasmSimd128);

#[cfg(not(target_feature = "relaxed-simd"))]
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
