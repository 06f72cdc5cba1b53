//! Rounds a checkpoint's weights into a model file, then calibrates and scores that file.

use std::io::Write;
use std::path::Path;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use undertone::Model;
use undertone::file::{SPEC, Writer};
use undertone_cpu::Cpu;
use undertone_nets::Quantized;

use crate::base::Base;
use crate::checkpoint::Checkpoint;
use crate::dev::DevLogits;
use crate::examples::Example;
use crate::metrics::Scores;
use crate::variables::Tensors;
use crate::{atomic, vocabulary};

/// Rounds each matrix: an encoder's linear layers and the word embeddings to `bits`, and the small rest finely.
pub fn round(tensors: &Tensors, (bits, word_bits): (usize, usize)) -> Result<Writer> {
    let matrix = |name: &str, values: &[f32], columns: usize| match name {
        _ if name.ends_with("word_embeddings.weight") => Quantized::table(values, columns, word_bits),
        _ if name.contains("embeddings.") => Quantized::table(values, columns, 8),
        _ if name.starts_with("picture.vision.") => Quantized::linear(values, columns, bits),
        _ => Quantized::tuned(values, columns, if name.contains("encoder.") { bits } else { 7 }),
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

/// A model file's bytes, and its dev scores.
pub(crate) type Exported = (Vec<u8>, Vec<(String, Scores)>);

/// The checkpoint as a model file, at `bits` or else the run's own.
pub(crate) fn model_file(checkpoint: &Checkpoint, bits: Option<usize>) -> Result<Exported> {
    let state = &checkpoint.state;
    let bits = bits.unwrap_or(state.bits.0);
    ensure!(Quantized::LINEAR_BITS.contains(&bits), "--bits must be 4 to 7, not {bits}");
    let mut base = Base { spec: state.spec.clone(), tensors: checkpoint.chosen(), guest_pieces: state.guest_pieces };
    vocabulary::drop_guests(&mut base)?;
    let (mut writer, mut spec, mut dev) = (round(&base.tensors, (bits, state.bits.1))?, base.spec, state.dev.clone());
    let readable = |example: &Example| {
        let prompts = example.passage.prompts.iter().flat_map(|prompt| &prompt.pieces);
        example.passage.pieces.iter().chain(prompts).all(|&id| (id as usize) < spec.encoder.vocab_size)
    };
    dev.iter_mut().for_each(|set| set.examples.retain(readable));
    writer.describe(SPEC, &spec)?;
    let logits = DevLogits::new(&Model::open(&writer.finish()?, Cpu::default())?, &dev)?;
    logits.calibrate(&mut spec);
    writer.describe(SPEC, &spec)?;
    Ok((writer.finish()?, logits.scores(&spec)))
}

/// Writes the checkpoint as a model file, at `bits` or else the run's own. Returns the file's dev scores.
pub fn export(checkpoint: &Checkpoint, bits: Option<usize>, output: &Path) -> Result<Vec<(String, Scores)>> {
    let (bytes, scores) = model_file(checkpoint, bits)?;
    atomic::write(output, |file| Ok(file.write_all(&bytes)?))?;
    Ok(scores)
}
