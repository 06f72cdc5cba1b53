//! The dot product from portable operations, for processors that have none of the others.

use fearless_simd::prelude::*;

use super::Dot;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Portable<S>(pub S);

impl<S: Simd> Dot for Portable<S> {
    type Simd = S;
    const NARROW: bool = true;

    #[inline(always)]
    fn simd(self) -> S {
        self.0
    }

    #[inline(always)]
    fn dot(self, sums: S::i32s, activations: S::i32s, codes: S::i32s) -> S::i32s {
        let (sums, a, w): (S::i16s, S::i16s, S::i16s) = (sums.bitcast(), activations.bitcast(), codes.bitcast());
        (sums + ((a << 8) >> 8) * (w & 0xff) + (a >> 8) * (w >> 8)).bitcast()
    }
}
