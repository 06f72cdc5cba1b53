//! Attention as products of padded batches.

use candle_core::{D, Result, Tensor};
use undertone_cpu::attention::{groups, query_rows};
use undertone_nets::Block;

use super::selection::{PADDING, Selection};

/// Pads each group of blocks to the longest, and masks what a query may not see. The layers of a pass share it.
pub(crate) struct Padded {
    blocks: Vec<Block>,
    key_rows: usize,
    queries: Selection,
    keys: Selection,
    unpadded: Selection,
    mask: Tensor,
}

impl Padded {
    pub fn new(blocks: &[Block], query: &Tensor, key: &Tensor) -> Result<Self> {
        let groups: Vec<_> = groups(blocks).collect();
        let key_count = |group: &[Block]| group[0].shared.len() + group.iter().map(|it| it.own.len()).sum::<usize>();
        let queries = groups.iter().map(|group| query_rows(group).len()).max().unwrap_or(0);
        let keys = groups.iter().map(|group| key_count(group)).max().unwrap_or(0);

        let (mut query_ids, mut key_ids, mut unpadded) = (Vec::new(), Vec::new(), Vec::new());
        let mut mask = vec![-1e9f32; groups.len() * queries * keys];
        for (index, group) in groups.iter().enumerate() {
            key_ids.extend(group[0].shared.clone().map(|row| row as u32));
            for block in *group {
                let own = key_ids.len() - index * keys;
                key_ids.extend(block.own.clone().map(|row| row as u32));
                for row in block.queries.clone() {
                    let visible = &mut mask[query_ids.len() * keys..][..keys];
                    visible[..block.shared.len()].fill(0.0);
                    visible[own..own + block.own.len()].fill(0.0);
                    unpadded.push(query_ids.len() as u32);
                    query_ids.push(row as u32);
                }
            }
            query_ids.resize((index + 1) * queries, PADDING);
            key_ids.resize((index + 1) * keys, PADDING);
        }
        let (device, key_rows) = (query.device(), key.dim(0)?);
        Ok(Self {
            blocks: blocks.into(),
            key_rows,
            queries: Selection::new(&query_ids, query.dim(0)?, device)?,
            keys: Selection::new(&key_ids, key_rows, device)?,
            unpadded: Selection::new(&unpadded, query_ids.len(), device)?,
            mask: Tensor::from_vec(mask, (groups.len(), 1, queries, keys), device)?,
        })
    }

    pub fn fits(&self, blocks: &[Block], key: &Tensor) -> bool {
        self.blocks == blocks && key.dims()[0] == self.key_rows
    }

    pub fn attention(&self, [query, key, value]: [&Tensor; 3], heads: usize) -> Result<Tensor> {
        let (groups, width) = (self.mask.dim(0)?, query.dim(1)?);
        let split = |rows: &Selection, x| {
            rows.of(x)?.reshape((groups, (), heads, width / heads))?.transpose(1, 2)?.contiguous()
        };
        let scores = split(&self.queries, query)?.matmul(&split(&self.keys, key)?.t()?)?;
        let scores = (scores / ((width / heads) as f64).sqrt())?.broadcast_add(&self.mask)?;
        let weights = scores.broadcast_sub(&scores.detach().max_keepdim(D::Minus1)?)?.exp()?;
        let weights = weights.broadcast_div(&weights.sum_keepdim(D::Minus1)?)?;
        self.unpadded.of(&weights.matmul(&split(&self.keys, value)?)?.transpose(1, 2)?.reshape(((), width))?)
    }
}
