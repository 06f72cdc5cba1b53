//! Attention over packed sequences. The backward pass computes the weights again in place of storing them.

use std::sync::{Mutex, PoisonError};

use candle_core::{Device, Result, Tensor};
use undertone_nets::Block;

use super::Pass;
use super::launch::{Source, output};

/// A mask as the kernels read it.
#[derive(Clone)]
pub(super) struct Mask {
    /// For each query, the start and end of its two ranges of keys.
    keys: Tensor,
    /// For each key, the start and end of a range that holds every query that sees it.
    queries: Tensor,
}

/// The layers of a pass share their mask, and each upload would wait for the device.
pub(super) type LastMask = Mutex<Option<((Vec<Block>, usize), Mask)>>;

impl Mask {
    fn new(blocks: &[Block], key_count: usize, device: &Device) -> Result<Self> {
        let (mut keys, mut queries) = (Vec::new(), vec![[u32::MAX, 0]; key_count]);
        for block in blocks {
            let ends = [block.shared.start, block.shared.end, block.own.start, block.own.end].map(|end| end as u32);
            keys.extend(block.queries.clone().flat_map(|_| ends));
            for key in block.keys() {
                queries[key] = [queries[key][0].min(block.queries.start as u32), block.queries.end as u32];
            }
        }
        let queries = queries.into_iter().flat_map(|[start, end]| [start.min(end), end]);
        Ok(Self { keys: Tensor::new(keys, device)?, queries: Tensor::from_iter(queries, device)? })
    }
}

impl Pass {
    fn mask(&self, blocks: &[Block], key_count: usize, device: &Device) -> Result<Mask> {
        let mut last = self.mask.lock().unwrap_or_else(PoisonError::into_inner);
        match &*last {
            Some(((known, count), mask)) if known == blocks && *count == key_count => Ok(mask.clone()),
            _ => Ok(last.insert(((blocks.into(), key_count), Mask::new(blocks, key_count, device)?)).1.clone()),
        }
    }

    pub fn attention(&self, inputs: [&Tensor; 3], heads: usize, blocks: &[Block]) -> Result<Tensor> {
        let [q, k, v] = inputs.map(Tensor::clone);
        let ((queries, width), keys, device) = (q.dims2()?, k.dim(0)?, q.device().clone());
        let (mask, source) = (self.mask(blocks, keys, &device)?, Source::Attention(width / heads));
        let (y, log_sums) = (output(q.shape(), &device)?, output((queries, heads), &device)?);
        let grid = move |rows: usize| [rows.div_ceil(64), heads];
        // SAFETY: the blocks cover the queries and name rows of the keys, as `Backend::attention` demands.
        unsafe { source.launch("attend", &device, grid(queries), &[&q, &k, &v, &mask.keys, &y, &log_sums, &queries]) }?;
        self.record(inputs, y.clone(), move |dy| {
            let (dq, dk, dv) = (output(q.shape(), &device)?, output(k.shape(), &device)?, output(v.shape(), &device)?);
            let means = output(log_sums.shape(), &device)?;
            // SAFETY: as above.
            unsafe {
                source.launch(
                    "query_gradient",
                    &device,
                    grid(queries),
                    &[&q, &k, &v, &mask.keys, &y, &dy, &log_sums, &means, &dq, &queries],
                )?;
                source.launch(
                    "key_gradient",
                    &device,
                    grid(keys),
                    &[&q, &k, &v, &mask.keys, &mask.queries, &dy, &log_sums, &means, &dk, &dv, &keys],
                )?;
            }
            Ok([dq, dk, dv].map(Some))
        })
    }
}
