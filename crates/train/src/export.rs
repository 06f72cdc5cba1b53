//! Rounds a checkpoint's weights into a model file, then calibrates and scores that file.

use std::io::Write;
use std::path::Path;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use undertone::Model;
use undertone::file::Writer;
use undertone::spec::Spec;
use undertone_cpu::Cpu;
use undertone_nets::Quantized;

use crate::atomic;
use crate::checkpoint::Checkpoint;
use crate::dev::DevLogits;
use crate::metrics::Scores;
use crate::variables::{Tensors, WORDS};

/// Rounds each matrix: the encoder's linear layers and the word embeddings to `bits`, and the small rest finely.
pub fn round(tensors: &Tensors, (bits, word_bits): (usize, usize)) -> Result<Writer> {
    let matrix = |name: &str, values: &[f32], columns: usize| match name {
        WORDS => Quantized::table(values, columns, word_bits),
        _ if name.starts_with("embeddings.") => Quantized::table(values, columns, 8),
        _ => Quantized::linear(values, columns, if name.starts_with("encoder.") { bits } else { 7 }),
    };
    let rounded = tensors.par_iter().map(|(name, tensor)| {
        let values: Vec<f32> = tensor.flatten_all()?.to_vec1()?;
        ensure!(values.iter().all(|value| value.is_finite()), "{name} holds a value that is not a number");
        Ok((name, tensor.dims2().map(|(_, columns)| matrix(name, &values, columns)).map_err(|_| values)))
    });
    let mut writer = Writer::default();
    for (name, rounded) in rounded.collect::<Result<Vec<_>>>()? {
        match rounded {
            Ok(matrix) => writer.matrix(name, &matrix),
            Err(vector) => writer.floats(name, &vector),
        }
    }
    Ok(writer)
}

/// Writes the checkpoint as a model file, at `bits` or else the run's own. Returns the file's dev scores.
pub fn export(checkpoint: &Checkpoint, bits: Option<usize>, output: &Path) -> Result<Vec<(String, Scores)>> {
    let state = &checkpoint.state;
    let bits = bits.unwrap_or(state.bits.0);
    ensure!(Quantized::LINEAR_BITS.contains(&bits), "--bits must be 4 to 7, not {bits}");
    let writer = round(&checkpoint.chosen(), (bits, state.bits.1))?;
    let mut spec: Spec = state.spec.clone();
    let logits = DevLogits::new(&Model::open(&writer.finish(&spec)?, Cpu::default())?, &state.dev)?;
    logits.calibrate(&mut spec);
    let bytes = writer.finish(&spec)?;
    atomic::write(output, |file| Ok(file.write_all(&bytes)?))?;
    Ok(logits.scores(&spec))
}
