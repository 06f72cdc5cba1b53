//! The shipped model with its packs, for the Rust tests and benchmarks of every crate.

use undertone::Model;
use undertone_nets::Upload;

/// A file of the checkout.
pub fn read(path: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../../{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// It takes each pack on its first use.
pub fn model<B: Upload + Clone>(backend: B) -> Model<B> {
    let model = Model::open(&read("models/core.safetensors"), backend).unwrap();
    model.with_packs(|model, language| model.attach(&read(&format!("models/languages/{language}.safetensors"))))
}
