//! Picks rows of a matrix, with a backward pass that picks rows too.
//!
//! On a GPU, candle's own backward pass for `index_select` loops over all rows, in one thread a column.

use std::sync::Arc;

use candle_core::backend::BackendStorage;
use candle_core::{CpuStorage, CudaStorage, CustomOp2, Device, Layout, MetalStorage, Result, Shape, Tensor};

/// In place of a row's index, it gives a row of zeros, which has no gradient.
pub(super) const PADDING: u32 = u32::MAX;
/// Where a row is picked more often, as in an embedding table, candle's loop does less work.
const MOST_REPEATS: usize = 8;

/// Some rows of a matrix of a known height, on the device.
pub(super) struct Selection {
    ids: Tensor,
    /// For each row of the matrix, the place where it is picked for the first time, for the second, and so on.
    places: Option<Arc<[Tensor]>>,
}

impl Selection {
    pub fn new(ids: &[u32], height: usize, device: &Device) -> Result<Self> {
        let upload = |ids: &Vec<u32>| Tensor::from_slice(ids, ids.len(), device);
        let places = places(ids, height).map(|places| places.iter().map(upload).collect()).transpose()?;
        Ok(Self { ids: Tensor::from_slice(ids, ids.len(), device)?, places })
    }

    pub fn of(&self, x: &Tensor) -> Result<Tensor> {
        match &self.places {
            Some(places) => x.contiguous()?.apply_op2(&self.ids, Select(places.clone())),
            None => x.index_select(&self.ids, 0),
        }
    }
}

fn places(ids: &[u32], height: usize) -> Option<Vec<Vec<u32>>> {
    let (mut places, mut uses) = (vec![vec![PADDING; height]], vec![0; height]);
    for (&id, place) in ids.iter().zip(0..).filter(|(id, _)| **id != PADDING) {
        let used = uses.get_mut(id as usize).filter(|used| **used < MOST_REPEATS)?;
        if *used == places.len() {
            places.push(vec![PADDING; height]);
        }
        places[*used][id as usize] = place;
        *used += 1;
    }
    Some(places)
}

struct Select(Arc<[Tensor]>);

fn select<S: BackendStorage>(x: &S, layout: &Layout, ids: &S, ids_layout: &Layout) -> Result<(S, Shape)> {
    Ok((x.index_select(ids, layout, ids_layout, 0)?, (ids_layout.dim(0)?, layout.dim(1)?).into()))
}

impl CustomOp2 for Select {
    fn name(&self) -> &'static str {
        "select"
    }

    fn cpu_fwd(&self, x: &CpuStorage, xl: &Layout, ids: &CpuStorage, il: &Layout) -> Result<(CpuStorage, Shape)> {
        select(x, xl, ids, il)
    }

    fn cuda_fwd(&self, x: &CudaStorage, xl: &Layout, ids: &CudaStorage, il: &Layout) -> Result<(CudaStorage, Shape)> {
        select(x, xl, ids, il)
    }

    fn metal_fwd(
        &self,
        x: &MetalStorage,
        xl: &Layout,
        ids: &MetalStorage,
        il: &Layout,
    ) -> Result<(MetalStorage, Shape)> {
        select(x, xl, ids, il)
    }

    fn bwd(&self, _: &Tensor, _: &Tensor, _: &Tensor, slopes: &Tensor) -> Result<(Option<Tensor>, Option<Tensor>)> {
        let slopes = slopes.contiguous()?;
        let parts = self.0.iter().map(|places| slopes.index_select(places, 0));
        Ok((parts.reduce(|sum, part| sum? + part?).transpose()?, None))
    }
}

#[cfg(test)]
mod tests {
    use candle_core::Var;

    use super::*;

    #[test]
    fn its_values_and_gradients_are_candles_own() -> Result<()> {
        let mut rng = fastrand::Rng::with_seed(0);
        for _ in 0..100 {
            let height = rng.usize(1..9);
            let id = |_| if rng.u8(..5) == 0 { PADDING } else { rng.u32(..height as u32) };
            let ids: Vec<_> = (0..height * height).map(id).collect();
            let x = Var::from_tensor(&Tensor::arange(0.0, 3.0 * height as f32, &Device::Cpu)?.reshape((height, 3))?)?;
            let selection = Selection::new(&ids, height, &Device::Cpu)?;
            let outcome = |y: Tensor| -> Result<_> {
                let gradients = y.sqr()?.sum_all()?.backward()?;
                Ok((y.to_vec2::<f32>()?, gradients.get(&x).map(Tensor::to_vec2::<f32>).transpose()?))
            };
            assert_eq!(outcome(selection.of(&x)?)?, outcome(x.index_select(&selection.ids, 0)?)?);
        }
        Ok(())
    }
}
