//! Opens model files, and the built-in model with its add-ons.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};
use undertone::Model;
use undertone::file::{EXTENDS, ModelFile};
use undertone_nets::Upload;
use undertone_train::BuiltIn;

pub static BUILT_IN: BuiltIn = BuiltIn {
    core: include_bytes!("../../../models/core.safetensors"),
    picture: include_bytes!("../../../models/picture.safetensors"),
    sarcasm: include_bytes!("../../../models/sarcasm.safetensors"),
};

/// Opens a model file, or the built-in model.
pub fn open<B: Upload + Clone>(path: Option<&Path>, backend: B) -> Result<Model<B>> {
    let Some(path) = path else { return Ok(Model::open(BUILT_IN.core, backend)?) };
    let open = || -> Result<_> {
        let (mut bytes, mut file) = (Vec::new(), std::fs::File::open(path)?);
        undertone::file::check_size(file.metadata()?.len())?;
        file.read_to_end(&mut bytes)?;
        Ok(Model::open(&bytes, backend)?)
    };
    open().with_context(|| format!("could not open the model {}", path.display()))
}

/// Gives the model a built-in add-on, if it is the core that the add-on was trained on.
pub fn extend<B: Upload + Clone>(model: &Model<B>, add_on: &[u8]) -> undertone::Result<()> {
    if ModelFile::open(add_on)?.description(EXTENDS)? == Some(model.info().id) { model.attach(add_on) } else { Ok(()) }
}
