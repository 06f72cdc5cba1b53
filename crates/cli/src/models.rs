//! Opens model files, and the built-in model with its add-ons.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};
use rayon::prelude::*;
use undertone::{Code, Model, Taught};
use undertone_cpu::Cpu;
use undertone_gpu::Gpu;
use undertone_nets::Upload;

pub static CORE: &[u8] = include_bytes!("../../../models/core.safetensors");
pub static PICTURE: &[u8] = include_bytes!("../../../models/picture.safetensors");
pub static SARCASM: &[u8] = include_bytes!("../../../models/sarcasm.safetensors");

/// The built-in pack for a language.
pub fn pack(language: &str) -> Option<&'static [u8]> {
    macro_rules! packs {
        ($($code:literal)*) => {
            match language {
                $($code => Some(include_bytes!(concat!("../../../models/languages/", $code, ".safetensors"))),)*
                _ => None,
            }
        };
    }
    packs!("ar" "de" "es" "fr" "id" "it" "ja" "ko" "nl" "pt" "ru" "th" "tr" "vi" "zh")
}

/// A file's bytes, if `check_size` allows that many.
fn read(path: &Path, check_size: fn(u64) -> undertone::Result<()>) -> Result<Vec<u8>> {
    let (mut bytes, file) = (Vec::new(), std::fs::File::open(path)?);
    check_size(file.metadata()?.len())?;
    // A device or a pipe has no length, and may never end.
    file.take(undertone::file::MAX_BYTES + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Opens a model file, or the built-in model. It takes each built-in pack when a text first needs it.
pub fn open<B: Upload + Clone>(path: Option<&Path>, backend: B) -> Result<Model<B>> {
    let model = match path {
        None => Model::open(CORE, backend)?,
        Some(path) => read(path, undertone::file::check_size)
            .and_then(|bytes| Ok(Model::open(&bytes, backend)?))
            .with_context(|| format!("could not open the model {}", path.display()))?,
    };
    Ok(model.with_packs(|model, language| pack(language).map_or(Ok(()), |pack| extend(model, pack))))
}

/// Opens a file of taught labels or corrections.
pub fn open_taught(path: &Path) -> Result<Taught> {
    let taught = read(path, Taught::check_size).and_then(|bytes| Ok(Taught::open(&bytes)?));
    taught.with_context(|| format!("could not open {}", path.display()))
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

/// Gives the model a built-in add-on or pack, if that fits it.
pub fn extend<B: Upload + Clone>(model: &Model<B>, add_on: &[u8]) -> undertone::Result<()> {
    model.attach(add_on).or_else(|error| if error.code == Code::UnsupportedModel { Ok(()) } else { Err(error) })
}
