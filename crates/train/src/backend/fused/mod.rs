//! Coarse CPU operations with hand-written backward passes, on candle's tensors.
//!
//! Work is split into fixed parts and summed in order, so results do not depend on the number of threads.

mod attention;
#[cfg(target_arch = "x86_64")]
mod fixed;
mod linear;
mod matmul;
mod norm;
mod rows;
pub(super) mod tape;

use std::sync::Mutex;

use candle_core::{CpuStorage, InplaceOp1, Layout, Result, Storage, Tensor, bail};
use rayon::prelude::*;

pub(super) use attention::attention;
pub(super) use linear::linear;
pub use matmul::Precision;
pub(super) use norm::norm;
pub(super) use rows::{combine, gather, pool, stack};

/// Rows that one task of an element-wise pass takes.
const STRIP: usize = 32;

/// Makes a vector in parts of `size`, in parallel. Each part is zeroed by the task that fills it, so it is in that
/// core's cache. Also returns what each task did.
fn build<T: Send>(length: usize, size: usize, fill: impl Fn(usize, &mut [f32]) -> T + Sync) -> (Vec<f32>, Vec<T>) {
    let mut values = Vec::with_capacity(length);
    let parts =
        values.spare_capacity_mut()[..length].par_chunks_mut(size).enumerate().with_max_len(1).map(|(index, part)| {
            part.fill(std::mem::MaybeUninit::new(0.0));
            // SAFETY: the part was just filled.
            fill(index, unsafe { part.assume_init_mut() })
        });
    let results = parts.collect();
    // SAFETY: the parts cover the length.
    unsafe { values.set_len(length) };
    (values, results)
}

fn floats<'a>(storage: &'a CpuStorage, layout: &Layout) -> Result<&'a [f32]> {
    let Some((start, end)) = layout.contiguous_offsets() else { bail!("a fused operation needs contiguous tensors") };
    Ok(&storage.as_slice()?[start..end])
}

/// Lends the values of contiguous CPU tensors.
pub(crate) fn view<const N: usize, T>(tensors: [&Tensor; N], read: impl FnOnce([&[f32]; N]) -> T) -> Result<T> {
    let guards = tensors.map(Tensor::storage_and_layout);
    let mut slices: [&[f32]; N] = [&[]; N];
    for (slice, (storage, layout)) in slices.iter_mut().zip(&guards) {
        let Storage::Cpu(storage) = &**storage else { bail!("a fused operation needs CPU tensors") };
        *slice = floats(storage, layout)?;
    }
    Ok(read(slices))
}

/// Lends the values of a CPU tensor that owns all of its storage, to be changed in place.
pub(crate) fn change(tensor: &Tensor, write: impl FnOnce(&mut [f32]) -> Result<()>) -> Result<()> {
    struct Once<F>(Mutex<Option<F>>);

    impl<F: FnOnce(&mut [f32]) -> Result<()>> InplaceOp1 for Once<F> {
        fn name(&self) -> &'static str {
            "change"
        }

        fn cpu_fwd(&self, storage: &mut CpuStorage, layout: &Layout) -> Result<()> {
            match (storage, self.0.lock().ok().and_then(|mut write| write.take())) {
                (CpuStorage::F32(values), Some(write)) if values.len() == layout.shape().elem_count() => write(values),
                _ => bail!("only a whole float tensor can be changed in place"),
            }
        }
    }

    tensor.inplace_op1(&Once(Mutex::new(Some(write))))
}

/// `sums += values`.
#[inline(always)]
fn accumulate(sums: &mut [f32], values: &[f32]) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += value;
    }
}

/// The element-wise sum of the parts, in order.
fn total(parts: &[Vec<f32>], length: usize) -> Vec<f32> {
    let mut sums = vec![0.0; length];
    parts.iter().for_each(|part| accumulate(&mut sums, part));
    sums
}
