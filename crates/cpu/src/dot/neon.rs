//! 64-bit Arm: NEON with and without the dot product extension.

use std::arch::aarch64::*;

use fearless_simd::prelude::*;
use fearless_simd::{Level, Neon, i32x4};

use super::{Choice, Dot};

pub(super) fn choices(level: Level) -> [Option<Choice>; 3] {
    let with_dot = level.as_neon().filter(|_| std::arch::is_aarch64_feature_detected!("dotprod"));
    [with_dot.map(Quads).map(Choice::NeonDot), level.as_neon().map(Pairs).map(Choice::Neon), Some(Choice::Portable)]
}

/// `sdot`. Only made where the extension was detected.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Quads(Neon);

impl Dot for Quads {
    type Simd = Neon;

    #[inline(always)]
    fn simd(self) -> Neon {
        self.0
    }

    #[inline(always)]
    fn dot(self, sums: i32x4<Neon>, activations: i32x4<Neon>, codes: i32x4<Neon>) -> i32x4<Neon> {
        let (mut sums, a, w): (int32x4_t, int32x4_t, int32x4_t) = (sums.into(), activations.into(), codes.into());
        // SAFETY: `choices` detected the extension, and the instruction touches only these registers. It is assembly
        // because its intrinsic is not stable.
        unsafe {
            std::arch::asm!(
                ".arch_extension dotprod",
                "sdot {0:v}.4s, {1:v}.16b, {2:v}.16b",
                inout(vreg) sums, in(vreg) a, in(vreg) w,
                options(pure, nomem, nostack, preserves_flags),
            );
        }
        sums.simd_into(self.0)
    }
}

/// `smull` and `addp`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pairs(Neon);

impl Dot for Pairs {
    type Simd = Neon;
    const NARROW: bool = true;

    #[inline(always)]
    fn simd(self) -> Neon {
        self.0
    }

    #[inline(always)]
    fn dot(self, sums: i32x4<Neon>, activations: i32x4<Neon>, codes: i32x4<Neon>) -> i32x4<Neon> {
        // SAFETY: the token proves that the processor has NEON.
        unsafe {
            let (a, w) = (vreinterpretq_s8_s32(activations.into()), vreinterpretq_s8_s32(codes.into()));
            let pairs = vpaddq_s16(vmull_s8(vget_low_s8(a), vget_low_s8(w)), vmull_high_s8(a, w));
            vreinterpretq_s32_s16(vaddq_s16(vreinterpretq_s16_s32(sums.into()), pairs)).simd_into(self.0)
        }
    }
}
