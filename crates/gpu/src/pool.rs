//! Buffers that are used again, in sizes that are powers of two.

use std::ops::Deref;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// No lock here guards an invariant that a panic could break.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The buffers that are free.
#[derive(Clone, Default)]
pub(crate) struct Pool(Arc<Mutex<Vec<wgpu::Buffer>>>);

impl Pool {
    /// A free buffer of this size and usage, or else a new one.
    pub fn take(&self, size: u64, usage: wgpu::BufferUsages, create: impl FnOnce() -> wgpu::Buffer) -> Pooled {
        let mut free = lock(&self.0);
        let found = free.iter().position(|buffer| buffer.size() == size && buffer.usage() == usage);
        Pooled { buffer: found.map_or_else(create, |index| free.swap_remove(index)), pool: self.clone() }
    }
}

/// A buffer on loan. It may go back while recorded work still reads it: whoever takes it next is recorded later, and the
/// queue runs in order.
pub(crate) struct Pooled {
    buffer: wgpu::Buffer,
    pool: Pool,
}

impl Deref for Pooled {
    type Target = wgpu::Buffer;

    fn deref(&self) -> &wgpu::Buffer {
        &self.buffer
    }
}

impl Drop for Pooled {
    fn drop(&mut self) {
        lock(&self.pool.0).push(self.buffer.clone());
    }
}
