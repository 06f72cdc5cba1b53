//! Rounds float weights into a model file's tensors, and reads those back as floats.

use anyhow::{Result, ensure};
use candle_core::{Device, Tensor};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use undertone::file::{ModelFile, Writer};
use undertone_nets::Quantized;

use crate::backend::variables::Tensors;

/// Bits a value.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Bits {
    /// In an encoder's linear layers.
    pub linear: usize,
    /// In the word embeddings.
    pub words: usize,
}

impl Bits {
    /// These bits in the linear layers, and the finest word embeddings.
    pub(crate) const fn linear(linear: usize) -> Self {
        Self { linear, words: 8 }
    }
}

enum Rounded {
    Matrix(Quantized<'static>),
    Vector(Vec<f32>),
}

/// Rounds each matrix: an encoder's linear layers and the word embeddings to `bits`, and the small rest finely.
pub(crate) fn round(tensors: &Tensors, bits: Bits) -> Result<Writer> {
    let matrix = |name: &str, values: &[f32], columns: usize| match name {
        _ if name.ends_with("word_embeddings.weight") => Quantized::table(values, columns, bits.words),
        _ if name.contains("embeddings.") => Quantized::table(values, columns, 8),
        _ if name.starts_with("picture.vision.") => Quantized::linear(values, columns, bits.linear),
        _ => Quantized::tuned(values, columns, if name.contains("encoder.") { bits.linear } else { 7 }),
    };
    let rounded = tensors.par_iter().map(|(name, tensor)| {
        let values: Vec<f32> = tensor.flatten_all()?.to_vec1()?;
        ensure!(values.iter().all(|value| value.is_finite()), "{name} holds a value that is not a number");
        Ok(match *tensor.dims() {
            [_, columns] => (name, Rounded::Matrix(matrix(name, &values, columns))),
            _ => (name, Rounded::Vector(values)),
        })
    });
    let mut writer = Writer::default();
    for (name, rounded) in rounded.collect::<Result<Vec<_>>>()? {
        match rounded {
            Rounded::Matrix(matrix) => writer.matrix(name, &matrix),
            Rounded::Vector(vector) => writer.floats(name, &vector),
        }
    }
    Ok(writer)
}

/// The weights of a model file as floats.
pub(crate) fn floats(file: &ModelFile) -> Result<Tensors> {
    let ((matrices, vectors), mut tensors) = (file.names(), Tensors::new());
    for name in matrices {
        let matrix = file.matrix(name)?;
        tensors.insert(
            name.into(),
            Tensor::from_vec(matrix.to_floats(), (matrix.rows(), matrix.columns()), &Device::Cpu)?,
        );
    }
    for name in vectors {
        tensors.insert(name.into(), Tensor::new(file.floats(name)?, &Device::Cpu)?);
    }
    Ok(tensors)
}
