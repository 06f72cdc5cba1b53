//! Reused, cache-line-aligned memory, so that steady state allocates no activations.

use std::cell::RefCell;
use std::ops::{Deref, DerefMut};

/// One cache line. A vector load from a multiple of its width never crosses two.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Line([u8; 64]);

/// Zeroed, aligned memory of at least `bytes`.
pub(crate) fn lines(bytes: usize) -> Vec<Line> {
    vec![Line([0; 64]); bytes.div_ceil(64)]
}

thread_local! {
    static FREE: RefCell<Vec<Vec<Line>>> = const { RefCell::new(Vec::new()) };
}

/// Floats on loan from the thread's pool.
pub(crate) struct Buffer {
    memory: Vec<Line>,
    length: usize,
}

impl Buffer {
    /// Borrows `length` floats with leftover contents: the smallest free buffer that fits, or a new one in place of the
    /// largest, so that the pool holds no more buffers than were ever in use at once.
    pub(crate) fn take(length: usize) -> Self {
        let reused = FREE.with_borrow_mut(|free| {
            let fitting = (0..free.len()).filter(|&i| free[i].len() * 16 >= length).min_by_key(|&i| free[i].len());
            let chosen = fitting.or_else(|| (0..free.len()).max_by_key(|&i| free[i].len()))?;
            Some(free.swap_remove(chosen)).filter(|_| fitting.is_some())
        });
        Self { memory: reused.unwrap_or_else(|| lines(length.next_power_of_two() * 4)), length }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // While a thread shuts down, its pool may be gone already; the memory is then simply freed.
        let _ = FREE.try_with(|free| free.borrow_mut().push(std::mem::take(&mut self.memory)));
    }
}

impl Deref for Buffer {
    type Target = [f32];

    #[inline]
    fn deref(&self) -> &[f32] {
        &bytemuck::cast_slice(&self.memory)[..self.length]
    }
}

impl DerefMut for Buffer {
    #[inline]
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut bytemuck::cast_slice_mut(&mut self.memory)[..self.length]
    }
}
