//! Training on CUDA or Metal against the CPU, and beside PyTorch. A build without them runs the same operations on the CPU.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use candle_core::{Device, Tensor};
use undertone::Prompter;
use undertone::spec::Task;
use undertone_train::{Answer, Base, Candle, Example, Learner, Mode, Precision, Rates, Tensors};

use crate::{Table, time};

const DROPOUT: f32 = 0.1;
const RATES: Rates = Rates { encoder: 5e-5, heads: 5e-5, decay: 0.01 };
/// Tokens of a text.
const LENGTH: usize = 40;
const MOST_ERROR: f32 = 0.01;

fn batch(base: &Base, lengths: impl Iterator<Item = usize>) -> Result<Vec<Example>> {
    let (mut rng, prompter) = (fastrand::Rng::with_seed(0), Prompter::new(base.spec.clone())?);
    let example = |length| {
        let mut passage = prompter.passage((0..length).map(|_| rng.u32(100..5000)));
        prompter.ask(&mut passage, Task::Sentiment, None);
        Example { passage, answers: vec![Answer::new(Task::Sentiment, rng.usize(..3), 1.0)], ..Example::default() }
    };
    Ok(lengths.map(example).collect())
}

fn learner(base: &Base, backend: &Candle) -> Result<Learner> {
    Learner::new(&base.spec, base.tensors.clone(), &Tensors::new(), backend, 0)
}

fn agreement(base: &Base, backend: &Candle) -> Result<String> {
    let batch = batch(base, [3, 17, LENGTH, 9].into_iter())?;
    let gradients = |backend: &Candle| -> Result<Tensor> {
        let (_, gradients) = learner(base, backend)?.gradients(&backend.with_dropout(DROPOUT, 1), &batch)?;
        let flat = gradients.values().map(|gradient| gradient.to_device(&Device::Cpu)?.flatten_all());
        Ok(Tensor::cat(&flat.collect::<candle_core::Result<Vec<_>>>()?, 0)?)
    };
    let (got, want) = (gradients(backend)?, gradients(&Candle::new(Device::Cpu, Mode::Fused(Precision::Float)))?);
    let length = |vector: Tensor| vector.sqr()?.sum_all()?.sqrt()?.to_scalar::<f32>();
    let error = length((got - &want)?)? / length(want)?;
    ensure!(error < MOST_ERROR, "the gradient is off by {error} of its length");
    Ok(format!("the gradient is within {error:.1e} of its length"))
}

/// The seconds of a step of the same shape.
fn pytorch(base: &Base, device: &str, batch: &[Example]) -> Result<f64> {
    let shape = [batch.len(), batch[0].passage.rows()].map(|size| size.to_string());
    let mut peer = Command::new("python3");
    peer.args(["bench/gpu/peer.py", device, &serde_json::to_string(&base.spec.encoder)?]).args(shape);
    let output = peer.output().context("python3 cannot be started")?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).lines().last().unwrap_or_default());
    Ok(String::from_utf8(output.stdout)?.trim().parse()?)
}

fn speed(base: &Base, backend: &Candle, device: &str, size: usize) -> Result<String> {
    let (batch, mut learner, mut steps) = (batch(base, (0..size).map(|_| LENGTH))?, learner(base, backend)?, 0..);
    let ours = time(|| {
        let step = steps.next().unwrap_or_default();
        learner.step(&backend.with_dropout(DROPOUT, step as u64), &batch, step, RATES)?;
        Ok(backend.device().synchronize()?)
    })?;
    let theirs = pytorch(base, device, &batch)?;
    Ok(format!("{:.0} ms a step; PyTorch, eager float32: {:.0} ms; {:.2}x", 1e3 * ours, 1e3 * theirs, theirs / ours))
}

pub fn check(table: &mut Table, file: &[u8]) -> Result<()> {
    let base = Base::from_model_file(file)?;
    let (backend, device, sizes) = match (cfg!(feature = "cuda"), cfg!(feature = "metal")) {
        (true, _) => (Candle::on("cuda")?, "cuda", &[32, 128][..]),
        (_, true) => (Candle::on("metal")?, "mps", &[32, 128][..]),
        _ => (Candle::new(Device::Cpu, Mode::Composed), "cpu", &[4][..]),
    };
    let name = |what: &str| format!("A GPU's training operations, on {device}: {what}");
    table.row(&name("against the CPU's own"), || agreement(&base, &backend));
    for &size in sizes {
        table.row(&name(&format!("batches of {size}")), || speed(&base, &backend, device, size));
    }
    Ok(())
}
