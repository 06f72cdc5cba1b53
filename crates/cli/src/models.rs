//! Opens model files, and the built-in model with its add-ons.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};
use rayon::prelude::*;
use undertone::{Code, Model};
use undertone_cpu::Cpu;
use undertone_gpu::Gpu;
use undertone_nets::Upload;

pub static CORE: &[u8] = include_bytes!("../../../models/core.safetensors");
pub static PICTURE: &[u8] = include_bytes!("../../../models/picture.safetensors");
pub static SARCASM: &[u8] = include_bytes!("../../../models/sarcasm.safetensors");

/// Opens a model file, or the built-in model.
pub fn open<B: Upload + Clone>(path: Option<&Path>, backend: B) -> Result<Model<B>> {
    let Some(path) = path else { return Ok(Model::open(CORE, backend)?) };
    let open = || -> Result<_> {
        let (mut bytes, mut file) = (Vec::new(), std::fs::File::open(path)?);
        undertone::file::check_size(file.metadata()?.len())?;
        file.read_to_end(&mut bytes)?;
        Ok(Model::open(&bytes, backend)?)
    };
    open().with_context(|| format!("could not open the model {}", path.display()))
}

/// Opens it on the CPU, where idle cores help with a long text.
pub fn on_all_cores(path: Option<&Path>) -> Result<Model<Cpu>> {
    Ok(open(path, Cpu::default())?.with_spread(|model, shares| {
        let logits = shares.into_par_iter().map(|share| pollster::block_on(model.run_share(share)));
        Ok(logits.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
    }))
}

/// Opens it on the GPU.
pub fn on_gpu(path: Option<&Path>) -> Result<Model<Gpu>> {
    let gpu = pollster::block_on(Gpu::new())?;
    if let (name, true) = gpu.adapter() {
        eprintln!("{name} only emulates a GPU; --backend cpu is faster");
    }
    open(path, gpu)
}

/// Gives the model a built-in add-on, if it is the core that the add-on was trained on.
pub fn extend<B: Upload + Clone>(model: &Model<B>, add_on: &[u8]) -> undertone::Result<()> {
    model.attach(add_on).or_else(|error| if error.code == Code::UnsupportedModel { Ok(()) } else { Err(error) })
}
