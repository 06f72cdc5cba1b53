//! [`Backend`] on candle, with gradients.

mod composed;
mod dropout;
pub(crate) mod fused;
pub(crate) mod variables;

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use anyhow::Context;
use candle_core::{Device, Tensor, Var};
use undertone_nets::{Activation, Backend, Block, Combine, Error, Result};

use composed::Padded;
use dropout::{Dropout, Masks};
pub use fused::Precision;
use variables::Tensors;

/// How the operations are computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// From candle's stock operations: for any device, and the oracle for the fused ones.
    Composed,
    /// By this crate's own operations with their own backward passes, on the CPU.
    Fused(Precision),
}

/// The training backend.
pub struct Candle {
    device: Device,
    mode: Mode,
    dropout: f32,
    /// Counts up with each mask that is drawn.
    seed: AtomicU64,
    /// Added to the next embeddings that are looked up.
    shift: Mutex<Option<Tensor>>,
    tape: fused::tape::Shared,
    masks: Masks,
    /// That of the latest attention.
    padded: Mutex<Option<Padded>>,
}

impl Candle {
    /// A backend without dropout.
    pub fn new(device: Device, mode: Mode) -> Self {
        Self {
            device,
            mode,
            dropout: 0.0,
            seed: AtomicU64::new(0),
            shift: Mutex::default(),
            tape: Default::default(),
            masks: Masks::default(),
            padded: Mutex::default(),
        }
    }

    /// The fastest mode on the named device: `cpu`, `cuda`, `metal`, or `auto` for the best one that starts.
    pub fn on(name: &str) -> anyhow::Result<Self> {
        let gpu = |built: bool, open: fn(usize) -> candle_core::Result<Device>, kind: &str| {
            anyhow::ensure!(
                built,
                "this build has no {kind} support: build it with `--features {kind}`, or use `--device cpu`"
            );
            let device = open(0).with_context(|| format!("no {kind} device could be opened; use `--device cpu`"))?;
            Ok(Self::new(device, Mode::Composed))
        };
        match name {
            "cpu" => Ok(Self::new(Device::Cpu, Mode::Fused(Precision::Fixed16))),
            "cuda" => gpu(cfg!(feature = "cuda"), Device::new_cuda, name),
            "metal" => gpu(cfg!(feature = "metal"), Device::new_metal, name),
            "auto" => Self::on("cuda").or_else(|_| Self::on("metal")).or_else(|_| Self::on("cpu")),
            _ => anyhow::bail!("unknown device {name:?}: use auto, cpu, cuda or metal"),
        }
    }

    /// The same backend with dropout at this rate, whose masks follow from the seed.
    pub fn with_dropout(&self, rate: f32, seed: u64) -> Self {
        let (seed, masks) = (AtomicU64::new(seed), self.masks.clone());
        Self { dropout: rate, seed, masks, ..Self::new(self.device.clone(), self.mode) }
    }

    /// The same backend with [`Precision::Fixed8`] products, if `coarse` is set and its products are in fixed point.
    pub fn coarse(self, coarse: bool) -> Self {
        let applies = coarse && self.mode == Mode::Fused(Precision::Fixed16);
        Self { mode: if applies { Mode::Fused(Precision::Fixed8) } else { self.mode }, ..self }
    }

    /// A backend that draws the masks that this one would draw next, and adds `shift` to the first embeddings that it
    /// looks up: in a pass of the core, those of the encoder's rows.
    pub(crate) fn shifted(&self, shift: Tensor) -> Self {
        Self { shift: Mutex::new(Some(shift)), ..self.with_dropout(self.dropout, self.seed.load(Ordering::Relaxed)) }
    }

    /// Where its tensors live.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The gradient of each variable that the outputs depend on, given the loss's slopes at those outputs.
    pub fn backward<'a>(
        &self,
        outputs: Vec<(&Tensor, Vec<f32>)>,
        variables: impl Iterator<Item = (&'a str, &'a Var)>,
    ) -> candle_core::Result<Tensors> {
        if self.mode == Mode::Composed {
            // The outputs times their slopes, summed, have the same gradient as the loss.
            let sums = outputs
                .into_iter()
                .map(|(output, slopes)| (output * Tensor::from_vec(slopes, output.shape(), &self.device)?)?.sum_all());
            let store = Tensor::stack(&sums.collect::<candle_core::Result<Vec<_>>>()?, 0)?.sum_all()?.backward()?;
            return Ok(variables
                .filter_map(|(name, variable)| Some((name.into(), store.get(variable)?.detach())))
                .collect());
        }
        let tape = std::mem::take(&mut *fused::tape::lock(&self.tape));
        let mut store = tape.backward(outputs.into_iter().map(|(output, slopes)| (output.id(), slopes)))?;
        let found =
            variables.filter_map(|(name, variable)| Some((name, variable.shape(), store.remove(&variable.id())?)));
        found.map(|(name, shape, values)| Ok((name.into(), Tensor::from_vec(values, shape, &self.device)?))).collect()
    }
}

/// A weight and its bias.
pub struct Affine {
    pub(crate) weight: Tensor,
    pub(crate) bias: Tensor,
}

fn device_error(error: candle_core::Error) -> Error {
    Error::Device(error.to_string())
}

impl Backend for Candle {
    type Rows = Tensor;
    type Linear = Affine;
    type Table = Tensor;
    type Norm = (Affine, f32);

    /// A larger batch is trained in parts, which bounds the memory that activations take.
    fn batch_rows(&self) -> usize {
        if self.device.is_cpu() { 3072 } else { 8192 }
    }

    fn input(&self, values: &[f32], width: usize) -> Result<Tensor> {
        Tensor::from_slice(values, (values.len() / width, width), &self.device).map_err(device_error)
    }

    fn embed(&self, lookups: &[(&Tensor, &[u32])]) -> Result<Tensor> {
        let (first, rest) = (lookups[0], &lookups[1..]);
        let sum = (rest.iter())
            .try_fold(self.gather(first.0, first.1)?, |sum, (table, ids)| self.add(&sum, &self.gather(table, ids)?))?;
        match self.shift.lock().ok().and_then(|mut shift| shift.take()) {
            Some(shift) => self.add(&sum, &shift),
            None => Ok(sum),
        }
    }

    fn linear(&self, x: &Tensor, layer: &Affine, activation: Activation) -> Result<Tensor> {
        match self.mode {
            Mode::Composed => composed::linear(x, layer, activation),
            Mode::Fused(precision) => fused::linear(&self.tape, x, layer, activation, precision),
        }
        .map_err(device_error)
    }

    fn norm(&self, x: &Tensor, residual: Option<&Tensor>, (affine, epsilon): &Self::Norm) -> Result<Tensor> {
        let residual =
            residual.map(|residual| (residual, Dropout::new(self.dropout, self.seed.fetch_add(1, Ordering::Relaxed))));
        match self.mode {
            Mode::Composed => composed::norm(x, residual, affine, *epsilon, &self.masks),
            Mode::Fused(_) => fused::norm(&self.tape, x, residual, affine, *epsilon),
        }
        .map_err(device_error)
    }

    fn attention(
        &self,
        query: &Tensor,
        key: &Tensor,
        value: &Tensor,
        heads: usize,
        blocks: &[Block],
    ) -> Result<Tensor> {
        match self.mode {
            Mode::Composed => {
                let mut latest = self.padded.lock().unwrap_or_else(PoisonError::into_inner);
                let padded = latest.take().filter(|it| it.fits(blocks, key));
                let padded = padded.map_or_else(|| Padded::new(blocks, query, key), Ok);
                padded.and_then(|padded| latest.insert(padded).attention([query, key, value], heads))
            }
            Mode::Fused(_) => fused::attention(&self.tape, [query, key, value], heads, blocks),
        }
        .map_err(device_error)
    }

    fn gather(&self, x: &Tensor, rows: &[u32]) -> Result<Tensor> {
        match self.mode {
            Mode::Composed => composed::gather(x, rows),
            Mode::Fused(_) => fused::gather(&self.tape, x, rows),
        }
        .map_err(device_error)
    }

    fn stack(&self, a: &Tensor, b: &Tensor) -> Result<Tensor> {
        match self.mode {
            Mode::Composed => Tensor::cat(&[a, b], 0),
            Mode::Fused(_) => fused::stack(&self.tape, a, b),
        }
        .map_err(device_error)
    }

    fn combine(&self, a: &Tensor, b: &Tensor, how: Combine) -> Result<Tensor> {
        match self.mode {
            Mode::Composed => composed::combine(a, b, how),
            Mode::Fused(_) => fused::combine(&self.tape, a, b, how),
        }
        .map_err(device_error)
    }

    fn pool(&self, x: &Tensor, ranges: &[Range<usize>]) -> Result<Tensor> {
        match self.mode {
            Mode::Composed => composed::pool(x, ranges),
            Mode::Fused(_) => fused::pool(&self.tape, x, ranges),
        }
        .map_err(device_error)
    }

    async fn read(&self, outputs: &[&Tensor]) -> Result<Vec<Vec<f32>>> {
        outputs.iter().map(|rows| rows.flatten_all().and_then(|rows| rows.to_vec1()).map_err(device_error)).collect()
    }
}
