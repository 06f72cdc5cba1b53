//! The float weights under training, handed to the networks by name.

use std::collections::BTreeMap;

use candle_core::{Device, Tensor, Var};
use undertone::file::WORDS;
use undertone_nets::{Error, Result, Weights};

use crate::backend::{Affine, Candle};

/// Float tensors by name.
pub type Tensors = BTreeMap<String, Tensor>;

/// Makes a variable of each weight that a network asks for: from the given start, or at random for a new head.
pub struct Variables {
    start: Tensors,
    device: Device,
    rng: fastrand::Rng,
    variables: BTreeMap<String, Var>,
    /// Whether the networks get tensors that record gradients.
    tracking: bool,
}

impl Variables {
    /// Variables that will start from these tensors.
    pub fn new(start: Tensors, device: &Device, seed: u64) -> Self {
        Self {
            start,
            device: device.clone(),
            rng: fastrand::Rng::with_seed(seed),
            variables: BTreeMap::new(),
            tracking: true,
        }
    }

    /// Networks that load from now on share the weights but record no gradients.
    pub fn untracked(&mut self) -> &mut Self {
        self.tracking = false;
        self
    }

    /// Where the variables live.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Every variable that training changes.
    pub fn trained(&self) -> impl Iterator<Item = (&str, &Var)> {
        self.variables.iter().filter(|(name, _)| *name != WORDS).map(|(name, variable)| (name.as_str(), variable))
    }

    /// All weights. They share memory with the variables, so the next step changes them.
    pub fn tensors(&self) -> Tensors {
        self.variables.iter().map(|(name, variable)| (name.clone(), variable.as_detached_tensor())).collect()
    }

    /// Copies of the trained weights in the host's memory, which later steps leave alone. `Tensor::copy` would not do:
    /// on Metal it shares the buffer.
    pub fn snapshot(&self) -> candle_core::Result<Tensors> {
        let copy = |it: &Var| Tensor::from_vec(it.flatten_all()?.to_vec1::<f32>()?, it.shape(), &Device::Cpu);
        self.trained().map(|(name, variable)| Ok((name.into(), copy(variable)?))).collect()
    }

    /// `fresh` is the value to start at, or `None` for BERT's small random numbers.
    fn take(&mut self, name: String, shape: &[usize], fresh: Option<f32>) -> Result<Tensor> {
        if !self.variables.contains_key(&name) {
            let start = match self.start.remove(&name) {
                Some(start) if start.dims() == shape => start.to_device(&self.device),
                Some(start) => return Err(Error::Weights(format!("{name} is {:?}, not {shape:?}", start.dims()))),
                None if name.starts_with("encoder.") || name.starts_with("embeddings.") => {
                    return Err(Error::Weights(format!("the base has no {name}")));
                }
                None => {
                    let values =
                        (0..shape.iter().product()).map(|_| fresh.unwrap_or_else(|| (self.rng.f32() - 0.5) * 0.07));
                    Tensor::from_vec(values.collect(), shape, &self.device)
                }
            };
            let variable =
                start.and_then(|start| Var::from_tensor(&start)).map_err(|error| Error::Device(error.to_string()))?;
            self.variables.insert(name.clone(), variable);
        }
        let variable = &self.variables[&name];
        Ok(if self.tracking && name != WORDS { variable.as_tensor().clone() } else { variable.as_detached_tensor() })
    }
}

impl Weights<Candle> for Variables {
    fn linear(&mut self, name: &str, outputs: usize, inputs: usize) -> Result<Affine> {
        // Few tokens are opinion words, and a head that is never trained must mark none.
        let bias = if name == "opinions.score" { -3.0 } else { 0.0 };
        Ok(Affine {
            weight: self.take(format!("{name}.weight"), &[outputs, inputs], None)?,
            bias: self.take(format!("{name}.bias"), &[outputs], Some(bias))?,
        })
    }

    fn table(&mut self, name: &str, rows: usize, width: usize) -> Result<Tensor> {
        self.take(format!("{name}.weight"), &[rows, width], None)
    }

    fn norm(&mut self, name: &str, width: usize, epsilon: f32) -> Result<(Affine, f32)> {
        let weight = self.take(format!("{name}.weight"), &[width], Some(1.0))?;
        Ok((Affine { weight, bias: self.take(format!("{name}.bias"), &[width], Some(0.0))? }, epsilon))
    }
}
