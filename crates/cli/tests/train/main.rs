//! Training through the command, on the tiny fixture model so that each run takes a moment.

mod bases;
mod basics;
#[path = "../common/mod.rs"]
mod common;
mod networks;
mod recipes;
mod safety;

use safetensors::Dtype;
use safetensors::tensor::TensorView;
use serde_json::{Value, json};
use undertone::file::ModelFile;
use undertone::spec::Spec;

use common::Folder;

const TINY: &str = "--from tiny.safetensors --learning-rate 0.003";

/// A table whose label follows from its noun and its adjective.
fn reviews(header: &str, label: impl Fn(&str, &str) -> String) -> String {
    let row = |index: usize| {
        let (noun, adjective) =
            (["tea", "room", "staff", "soup"][index % 4], ["great", "good", "bad", "awful", "lovely"][index % 5]);
        format!("the {noun} was {adjective} {index},{}\n", label(noun, adjective))
    };
    format!("{header}\n{}", (0..200).map(row).collect::<String>())
}

/// Labels that have nothing to do with polarity, one three times as common as the other and spelled in two cases.
fn kinds() -> Folder {
    let folder = Folder::new();
    let label = |noun: &str, _: &str| match noun {
        "tea" => "Drinks".into(),
        "room" => "other".into(),
        _ => "OTHER".into(),
    };
    folder.write("kinds.csv", reviews("Review,Category", label));
    folder
}

fn bytes(folder: &Folder, name: &str) -> Vec<u8> {
    std::fs::read(folder.path(name)).unwrap()
}

fn spec(folder: &Folder, name: &str) -> Spec {
    ModelFile::open(&bytes(folder, name)).unwrap().spec().unwrap()
}

fn lines(rows: impl Iterator<Item = Value>) -> String {
    rows.map(|row| format!("{row}\n")).collect()
}

/// Writes the tiny model's encoder to `base/`, as Hugging Face transformers would.
fn write_base(folder: &Folder) {
    let base = undertone_train::Base::from_model_file(&bytes(folder, "tiny.safetensors")).unwrap();
    let spec = &base.spec;
    let values: Vec<_> = base
        .tensors
        .iter()
        .map(|(name, tensor)| (name, tensor.dims(), tensor.flatten_all().unwrap().to_vec1::<f32>().unwrap()))
        .collect();
    let views = values.iter().map(|(name, shape, values)| {
        (format!("bert.{name}"), TensorView::new(Dtype::F32, shape.to_vec(), bytemuck::cast_slice(values)).unwrap())
    });
    let ids: serde_json::Map<_, _> =
        spec.vocabulary.pieces.iter().enumerate().map(|(id, piece)| (piece.to_string(), json!(id))).collect();
    folder.write("base/model.safetensors", safetensors::serialize(views, None).unwrap());
    folder.write("base/config.json", serde_json::to_vec(&spec.encoder).unwrap());
    folder.write(
        "base/tokenizer.json",
        json!({ "model": { "continuing_subword_prefix": "##", "vocab": ids } }).to_string(),
    );
}
