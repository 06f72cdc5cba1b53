//! x86-64: AVX-512 VNNI and AVX2.

use std::arch::x86_64::*;

use fearless_simd::prelude::*;
use fearless_simd::{Avx2, Avx512, Level, i32x8, i32x16};

use super::{Choice, Dot};

pub(super) fn choices(level: Level) -> [Option<Choice>; 3] {
    [
        level.as_avx512().map(Vnni).map(Choice::Vnni),
        level.as_avx2().map(Pairs).map(Choice::Avx2),
        Some(Choice::Portable),
    ]
}

/// `vpdpbusd`. The token stands for Ice Lake's extensions, which include VNNI.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Vnni(Avx512);

impl Dot for Vnni {
    type Simd = Avx512;

    #[inline(always)]
    fn simd(self) -> Avx512 {
        self.0
    }

    #[inline(always)]
    fn dot(self, sums: i32x16<Avx512>, activations: i32x16<Avx512>, codes: i32x16<Avx512>) -> i32x16<Avx512> {
        // SAFETY: the token proves that the processor has the instruction.
        unsafe { _mm512_dpbusd_epi32(sums.into(), codes.into(), activations.into()) }.simd_into(self.0)
    }
}

/// `vpmaddubsw`, which cannot saturate on 7-bit codes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pairs(Avx2);

impl Dot for Pairs {
    type Simd = Avx2;
    const NARROW: bool = true;

    #[inline(always)]
    fn simd(self) -> Avx2 {
        self.0
    }

    #[inline(always)]
    fn dot(self, sums: i32x8<Avx2>, activations: i32x8<Avx2>, codes: i32x8<Avx2>) -> i32x8<Avx2> {
        // SAFETY: the token proves that the processor has AVX2.
        unsafe { _mm256_add_epi16(sums.into(), _mm256_maddubs_epi16(codes.into(), activations.into())) }
            .simd_into(self.0)
    }

    #[inline(always)]
    fn widen(self, pairs: i32x8<Avx2>) -> i32x8<Avx2> {
        // SAFETY: the token proves that the processor has AVX2.
        unsafe { _mm256_madd_epi16(pairs.into(), _mm256_set1_epi16(1)) }.simd_into(self.0)
    }
}
