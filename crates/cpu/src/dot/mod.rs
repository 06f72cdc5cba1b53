//! The integer dot instruction of each instruction set, and the choice among them.

#[cfg(target_arch = "aarch64")]
pub(crate) mod neon;
#[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
pub(crate) mod portable;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
pub(crate) mod wasm;
#[cfg(target_arch = "x86_64")]
pub(crate) mod x86;

use std::sync::OnceLock;

use fearless_simd::prelude::*;

use crate::known_answer::is_exact;

/// A vector of 32-bit lanes, each holding one output column's group of operands or its sum.
pub(crate) type Lanes<D> = <<D as Dot>::Simd as Simd>::i32s;

/// Multiplies, in each lane, a group of signed activations by a group of weight codes in `0..=127`.
pub(crate) trait Dot: Copy {
    /// The instruction set.
    type Simd: Simd;
    /// Operands a lane: 4 bytes, or 2 of 16 bits.
    const GROUP: usize = 4;
    /// Whether a lane holds two wrapping 16-bit sums, one for each half of the group, in place of one 32-bit sum.
    /// That halves the multiplications where the hardware has no four-way dot product.
    const NARROW: bool = false;

    /// Whether a tile of one vector and twice the rows is faster.
    const TALL: bool = false;

    fn simd(self) -> Self::Simd;

    /// Loads `GROUP` codes for each lane.
    #[inline(always)]
    fn load(self, codes: &[u8]) -> Lanes<Self> {
        <Self::Simd as Simd>::u8s::from_slice(self.simd(), codes).bitcast()
    }

    /// `sums + activations · codes`.
    fn dot(self, sums: Lanes<Self>, activations: Lanes<Self>, codes: Lanes<Self>) -> Lanes<Self>;

    /// Adds the two 16-bit sums of each lane.
    #[inline(always)]
    fn widen(self, pairs: Lanes<Self>) -> Lanes<Self> {
        ((pairs << 16) >> 16) + (pairs >> 16)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Choice {
    #[cfg(target_arch = "x86_64")]
    Vnni(x86::Vnni),
    #[cfg(target_arch = "x86_64")]
    Avx2(x86::Pairs),
    #[cfg(target_arch = "aarch64")]
    NeonDot(neon::Quads),
    #[cfg(target_arch = "aarch64")]
    Neon(neon::Pairs),
    #[cfg(all(target_arch = "wasm32", target_feature = "relaxed-simd"))]
    RelaxedQuads(wasm::Quads),
    #[cfg(all(target_arch = "wasm32", target_feature = "relaxed-simd"))]
    RelaxedPairs(wasm::Pairs),
    #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
    Plain(wasm::Plain),
    #[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
    Portable,
}

/// An integer kernel that this processor can run. All give the same sums.
#[derive(Clone, Copy, Debug)]
pub struct Kernel(pub(crate) Choice);

impl Kernel {
    /// The fastest kernel that gives the right answer to a small product, which is tried once.
    pub fn best() -> Option<Self> {
        static BEST: OnceLock<Option<Kernel>> = OnceLock::new();
        *BEST.get_or_init(|| Self::available().into_iter().find(|&kernel| is_exact(kernel)))
    }

    /// The kernels that can run here, fastest first. Never empty.
    pub fn available() -> Vec<Self> {
        #[cfg(target_arch = "x86_64")]
        let choices = x86::choices(fearless_simd::Level::new());
        #[cfg(target_arch = "aarch64")]
        let choices = neon::choices(fearless_simd::Level::new());
        #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
        let choices = wasm::choices(fearless_simd::Level::new());
        #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64", target_feature = "simd128")))]
        let choices = [Some(Choice::Portable)];
        choices.into_iter().flatten().map(Self).collect()
    }
}

/// Evaluates `$body` with `$dot` bound to the kernel's [`Dot`].
macro_rules! with_dot {
    ($kernel:expr, $dot:ident => $body:expr) => {{
        use $crate::dot::Choice;
        match $kernel.0 {
            #[cfg(target_arch = "x86_64")]
            Choice::Vnni($dot) => $body,
            #[cfg(target_arch = "x86_64")]
            Choice::Avx2($dot) => $body,
            #[cfg(target_arch = "aarch64")]
            Choice::NeonDot($dot) => $body,
            #[cfg(target_arch = "aarch64")]
            Choice::Neon($dot) => $body,
            #[cfg(all(target_arch = "wasm32", target_feature = "relaxed-simd"))]
            Choice::RelaxedQuads($dot) => $body,
            #[cfg(all(target_arch = "wasm32", target_feature = "relaxed-simd"))]
            Choice::RelaxedPairs($dot) => $body,
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            Choice::Plain($dot) => $body,
            #[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
            Choice::Portable => fearless_simd::dispatch!(fearless_simd::Level::baseline(), simd => {
                let $dot = $crate::dot::portable::Portable(simd);
                $body
            }),
        }
    }};
}
pub(crate) use with_dot;
