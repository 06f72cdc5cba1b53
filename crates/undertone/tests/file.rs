//! Each way that a model file can be wrong has its error, and none panics.

use fastrand::Rng;
use pollster::block_on;
use undertone::file::{ModelFile, Writer, check_size};
use undertone::spec::{Spec, Task};
use undertone::{Code, Model, Options, Post};
use undertone_cpu::Cpu;

/// Written by format 1's trainer. Every later release must open it and answer as this one does.
const FORMAT_1: &[u8] = include_bytes!("../../../tests/fixtures/format-1.safetensors");

fn code(bytes: &[u8]) -> Option<Code> {
    Model::open(bytes, Cpu::default()).err().map(|error| error.code)
}

fn posts(texts: &[&str]) -> Vec<Post> {
    texts.iter().map(|&text| Post { text: text.into(), ..Post::default() }).collect()
}

/// The fixture, written again with a changed description and a valid checksum.
fn rewritten(change: impl FnOnce(&mut Spec)) -> Vec<u8> {
    let (file, mut writer) = (ModelFile::open(FORMAT_1).unwrap(), Writer::default());
    let (matrices, vectors) = file.names();
    matrices.iter().for_each(|name| writer.matrix(name, &file.matrix(name).unwrap()));
    vectors.iter().for_each(|name| writer.floats(name, &file.floats(name).unwrap()));
    let mut spec = file.spec().unwrap();
    change(&mut spec);
    writer.describe(undertone::file::SPEC, &spec).unwrap();
    writer.finish().unwrap()
}

#[test]
fn a_file_of_format_1_opens_and_answers() {
    let model = Model::open(FORMAT_1, Cpu::default()).unwrap();
    assert_eq!(model.info().tasks, ["sentiment", "aspects"]);
    let results =
        block_on(model.sentiment(&posts(&["the tea was great", "the tea was awful"]), Options::default())).unwrap();
    assert_eq!(
        results.into_iter().map(|result| result.unwrap().verdict.label).collect::<Vec<_>>(),
        ["positive", "negative"]
    );
}

#[test]
fn the_same_weights_give_the_same_bytes() {
    assert!(rewritten(|_| ()) == FORMAT_1);
}

#[test]
fn other_files_are_not_models() {
    for bytes in [&b""[..], b"<!doctype html><html><head><title>Index</title></head></html>", b"\x02\0\0\0\0\0\0\0{}"] {
        assert_eq!(code(bytes), Some(Code::NotAModel));
    }
}

#[test]
fn a_newer_format_or_a_huge_file_is_unsupported() {
    let mut bytes = FORMAT_1.to_vec();
    let at = bytes.windows(8).position(|window| window == b"format 1").unwrap();
    bytes[at + 7] = b'2';
    assert_eq!(code(&bytes), Some(Code::UnsupportedModel));
    assert_eq!(check_size(1 << 40).unwrap_err().code, Code::UnsupportedModel);
}

#[test]
fn a_cut_or_changed_file_is_damaged() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..200 {
        let (at, mut bytes) = (rng.usize(50..FORMAT_1.len()), FORMAT_1.to_vec());
        assert_eq!(code(&bytes[..at]), Some(Code::DamagedModel), "cut at {at}");
        bytes[at] ^= 1 << rng.u8(..8);
        assert!(code(&bytes).is_some(), "changed at {at}");
    }
}

#[test]
fn a_description_that_does_not_fit_is_damaged() {
    let changes: [fn(&mut Spec); 12] = [
        |spec| spec.encoder.num_hidden_layers = usize::MAX,
        |spec| spec.encoder.hidden_size = 1 << 30,
        |spec| spec.encoder.num_attention_heads = 0,
        |spec| spec.encoder.max_position_embeddings = usize::MAX,
        |spec| spec.window = 0,
        |spec| spec.window = 100_000,
        |spec| spec.vocabulary.markers.mask = u32::MAX,
        |spec| spec.vocabulary.pieces.truncate(5),
        |spec| spec.questions.get_mut(&Task::Sentiment).unwrap().temperature = 0.0,
        |spec| spec.questions.get_mut(&Task::Sentiment).unwrap().template = String::new(),
        |spec| spec.questions.get_mut(&Task::Sentiment).unwrap().classes[0].words.push("more".into()),
        |spec| spec.questions.clear(),
    ];
    for (index, change) in changes.into_iter().enumerate() {
        assert_eq!(code(&rewritten(change)), Some(Code::DamagedModel), "change {index}");
    }
}
