//! Rounds a checkpoint's weights into a model file.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use undertone::Model;
use undertone::file::{ModelFile, SPEC, Writer};
use undertone::spec::Spec;
use undertone_cpu::Cpu;
use undertone_nets::Quantized;

use crate::bases::{Base, vocabulary};
use crate::examples::Example;
use crate::files::atomic::{self, Claim};
use crate::files::checkpoint::Checkpoint;
use crate::files::rounding::round;
use crate::scoring::dev::{DevLogits, DevSet};
use crate::scoring::metrics::Scores;

fn rounded(checkpoint: &Checkpoint) -> Result<(Writer, Spec)> {
    let mut base = Base::from_checkpoint(checkpoint);
    vocabulary::drop_guests(&mut base)?;
    let mut writer = round(&base.tensors, checkpoint.state.bits)?;
    writer.describe(SPEC, &base.spec)?;
    Ok((writer, base.spec))
}

/// A model file's bytes, and its dev scores.
type Calibrated = (Vec<u8>, Vec<(String, Scores)>);

/// The model file, with temperatures fitted to its rounded weights. The checkpoint takes those too.
pub(crate) fn calibrated(checkpoint: &mut Checkpoint, dev: &[DevSet]) -> Result<Calibrated> {
    let ((mut writer, mut spec), mut dev) = (rounded(checkpoint)?, dev.to_vec());
    let has_pieces = |example: &Example| {
        let prompts = example.passage.prompts.iter().flat_map(|prompt| &prompt.pieces);
        example.passage.pieces.iter().chain(prompts).all(|&id| (id as usize) < spec.encoder.vocab_size)
    };
    dev.iter_mut().for_each(|set| set.examples.retain(has_pieces));
    let logits = DevLogits::new(&Model::open(&writer.finish()?, Cpu::default())?, &dev)?;
    logits.calibrate(&mut spec);
    writer.describe(SPEC, &spec)?;
    checkpoint.state.spec.questions.clone_from(&spec.questions);
    Ok((writer.finish()?, logits.scores(&spec)))
}

/// A checkpoint's model file again, after a change to what it can be asked.
pub(super) fn with_questions_of(checkpoint: &Checkpoint, bytes: &[u8]) -> Result<Vec<u8>> {
    let (file, is_changed) = (ModelFile::open(bytes)?, |name: &str| name.starts_with("verbalizer.words."));
    let changed = checkpoint.chosen().into_iter().filter(|(name, _)| is_changed(name)).collect();
    let mut writer = round(&changed, checkpoint.state.bits)?;
    writer.copy(&file, |name| !is_changed(name));
    let Spec { encoder, vocabulary, .. } = file.spec()?;
    writer.describe(SPEC, &Spec { encoder, vocabulary, ..checkpoint.state.spec.clone() })?;
    Ok(writer.finish()?)
}

/// Writes the checkpoint at `path` as a model file, at `bits` or else the run's own.
pub fn export(path: &Path, bits: Option<usize>, output: &Path) -> Result<()> {
    atomic::refuse_overwriting(&[output], &[path])?;
    let (_claim, mut checkpoint) = (Claim::new(output)?, Checkpoint::read(path)?);
    let linear = &mut checkpoint.state.bits.linear;
    *linear = bits.unwrap_or(*linear);
    ensure!(Quantized::LINEAR_BITS.contains(linear), "--bits must be 4 to 7, not {linear}");
    let bytes = match checkpoint.state.dev.take() {
        Some(dev) => {
            let dev: Vec<DevSet> = serde_json::from_value(dev).context("the checkpoint's dev rows are damaged")?;
            calibrated(&mut checkpoint, &dev)?.0
        }
        None => rounded(&checkpoint)?.0.finish()?,
    };
    atomic::write(output, &bytes)
}
