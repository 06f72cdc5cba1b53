//! Dropout masks from a hash of the element's index: seeded, and the same on every device.

use std::sync::{Arc, Mutex, PoisonError};

use candle_core::{Result, Tensor};

/// Every mask is a stretch of one sequence, and starts at one of this many places.
const STARTS: u32 = 1 << 22;

/// One mask.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dropout {
    key: u32,
    threshold: u32,
    scale: f32,
}

impl Dropout {
    pub fn new(rate: f32, seed: u64) -> Self {
        let key = fastrand::Rng::with_seed(seed).u32(..STARTS);
        Self { key, threshold: (f64::from(rate) * f64::from(u32::MAX)) as u32, scale: (1.0 - rate).recip() }
    }

    /// Whether the mask drops nothing.
    pub fn is_off(self) -> bool {
        self.threshold == 0
    }

    /// What the element is multiplied by. The hash is MurmurHash3's finaliser.
    #[inline(always)]
    pub fn factor(self, index: u32) -> f32 {
        let x = index.wrapping_add(self.key);
        let x = (x ^ x >> 16).wrapping_mul(0x85eb_ca6b);
        let x = (x ^ x >> 13).wrapping_mul(0xc2b2_ae35);
        if x ^ x >> 16 < self.threshold { 0.0 } else { self.scale }
    }
}

/// That sequence on a device, where a mask is then a view: nothing is computed or uploaded for it. Clones share it.
#[derive(Clone, Default)]
pub(crate) struct Masks(Arc<Mutex<Option<(u32, Tensor)>>>);

impl Masks {
    /// The mask for `x`.
    pub fn like(&self, x: &Tensor, dropout: Dropout) -> Result<Tensor> {
        let (mut kept, count) = (self.0.lock().unwrap_or_else(PoisonError::into_inner), x.elem_count());
        let length = STARTS as usize + count.next_power_of_two();
        let sequence = match kept.take() {
            Some((threshold, sequence)) if threshold == dropout.threshold && sequence.elem_count() >= length => {
                sequence
            }
            _ => Tensor::from_iter((0..length as u32).map(|at| Dropout { key: 0, ..dropout }.factor(at)), x.device())?,
        };
        kept.insert((dropout.threshold, sequence)).1.narrow(0, dropout.key as usize, count)?.reshape(x.shape())
    }
}
