//! Dropout masks from a hash of the element's index: seeded, the same on every device, and never stored.

/// One mask.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dropout {
    key: u32,
    threshold: u32,
    scale: f32,
}

impl Dropout {
    pub fn new(rate: f32, seed: u64) -> Self {
        let key = fastrand::Rng::with_seed(seed).u32(..);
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
