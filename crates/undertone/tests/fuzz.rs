//! Model files and add-ons that are changed under a valid checksum are refused, or answer with numbers. None panics.
//!
//! `FUZZ_SECONDS` lengthens the run, and `FUZZ_MODELS` names a folder of further files to start from.

#[path = "fuzz/add_ons.rs"]
mod add_ons;

use std::panic::RefUnwindSafe;
use std::time::{Duration, Instant};

use fastrand::Rng;
use pollster::block_on;
use serde_json::{Value, json};
use undertone::file::{ModelFile, PICTURE_SPEC, SARCASM_SPEC, SPEC, Writer, seal};
use undertone::{AspectQuery, Info, Model, Options, Picture, Post, Result};
use undertone_cpu::Cpu;

const FORMAT_1: &[u8] = include_bytes!("../../../tests/fixtures/format-1.safetensors");

/// Changes one node of a description.
fn change(value: &mut Value, rng: &mut Rng) {
    let deeper = rng.f32() < 0.9;
    match value {
        Value::Object(fields) if deeper && !fields.is_empty() => {
            change(rng.choice(fields.values_mut().collect::<Vec<_>>()).unwrap(), rng)
        }
        Value::Array(items) if deeper && !items.is_empty() => change(rng.choice(items.iter_mut()).unwrap(), rng),
        Value::Object(fields) => fields.retain(|_, _| rng.f32() < 0.8),
        Value::Array(items) if rng.bool() => items.truncate(rng.usize(..=items.len())),
        Value::Array(items) => items.extend(items.first().cloned()),
        Value::Bool(flag) => *flag = !*flag,
        Value::String(text) => {
            *text = rng.choice(["", " ", "▁", "<mask>", "{}{}", "##", "absent", "term", "é的"]).unwrap().into()
        }
        Value::Number(number) if rng.bool() => {
            *value = json!(number.as_u64().unwrap_or(0).wrapping_add_signed(rng.i64(-2..=2)))
        }
        _ => {
            *value = rng
                .choice([
                    json!(0),
                    json!(1),
                    json!(16),
                    json!(-1),
                    json!(1e38),
                    json!(u32::MAX),
                    json!(u64::MAX),
                    json!(null),
                ])
                .unwrap()
        }
    }
}

/// Changes one of these descriptions or, if the file does not have the one that is drawn, a few of its bytes.
fn changed(original: &[u8], descriptions: &[&str], rng: &mut Rng) -> Vec<u8> {
    let (file, mut writer) = (ModelFile::open(original).unwrap(), Writer::default());
    writer.copy(&file, |_| true);
    let name = rng.choice(descriptions).unwrap();
    if let Some(mut description) = file.description::<Value>(name).unwrap() {
        (0..rng.usize(1..4)).for_each(|_| change(&mut description, rng));
        writer.describe(name, &description).unwrap();
        return writer.finish().unwrap();
    }
    let mut bytes = original.to_vec();
    let header = 8 + usize::from_le_bytes(*original.first_chunk().unwrap());
    let end = if rng.bool() { header } else { bytes.len() };
    (0..rng.usize(1..4))
        .for_each(|_| bytes[rng.usize(70..end)] = if rng.bool() { rng.u8(b'0'..=b'9') } else { rng.u8(..) });
    seal(&mut bytes).unwrap();
    bytes
}

fn ask_everything(model: &Model<Cpu>, rng: &mut Rng) {
    let text = "The tea was great, the room awful 🤮. 茶很好 ".repeat(if rng.f32() < 0.1 { 30 } else { 1 });
    let image = Picture::new::<3>([2, 2], &[90; 12], 2).ok().filter(|_| model.info().pictures);
    let post =
        Post { text, image, context: vec!["tea".into()], author_history: vec!["good tea".into()], ..Post::default() };
    let named =
        Post { aspects: Some(["tea", "price"].map(|name| AspectQuery::Name(name.into())).into()), ..post.clone() };
    let options = Options { sentences: true, explain: post.text.len() < 100, ..Options::default() };
    let posts = [post, named];
    // A call may fail, but what it answers must be numbers.
    let mut chances = Vec::new();
    for result in answers(model.sentiment(&posts[..1], options)) {
        chances.extend(result.verdict.probabilities);
    }
    for aspect in answers(model.aspects(&posts, options)).flat_map(|result| result.aspects) {
        chances.extend(aspect.verdict.probabilities);
    }
    chances.extend(answers(model.sarcasm(&posts[..1])).filter_map(|result| result.probabilities));
    assert!(chances.iter().flatten().all(|(_, chance)| chance.is_finite()), "{chances:?}");
    let vectors = answers(model.embed(&posts[..1])).filter_map(|result| result.embedding);
    assert!(vectors.flatten().all(f32::is_finite));
}

fn answers<T>(call: impl Future<Output = Result<Vec<Result<T>>>>) -> impl Iterator<Item = T> {
    block_on(call).into_iter().flatten().flatten()
}

/// Tries seed after seed. Some of the changed files must open, and some must not.
fn fuzz(open_changed: impl Fn(&mut Rng) -> Result<Model<Cpu>> + RefUnwindSafe) {
    let seconds = std::env::var("FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let (end, mut opened, mut tried) = (Instant::now() + Duration::from_secs(seconds), 0, 0);
    let mut failed = Vec::new();
    while tried < 1500 || Instant::now() < end {
        let attempt = || {
            let rng = &mut Rng::with_seed(tried);
            open_changed(rng).map(|model| ask_everything(&model, rng)).is_ok()
        };
        match std::panic::catch_unwind(attempt) {
            Ok(opens) => opened += u64::from(opens),
            Err(_) => failed.push(tried),
        }
        tried += 1;
    }
    eprintln!("{opened} of {tried} opened");
    assert!(failed.is_empty() && (1..tried).contains(&opened), "these seeds fail: {failed:?}");
}

#[test]
fn changed_models_are_refused_or_answer() {
    let more = std::env::var("FUZZ_MODELS").into_iter().flat_map(|folder| std::fs::read_dir(folder).unwrap());
    let files: Vec<_> =
        more.map(|file| std::fs::read(file.unwrap().path()).unwrap()).chain([FORMAT_1.into()]).collect();
    let descriptions = [SPEC, SPEC, PICTURE_SPEC, SARCASM_SPEC];
    fuzz(|rng| Model::open(&changed(rng.choice(&files).unwrap(), &descriptions, rng), Cpu::default()));
}

fn fuzz_add_on(make: fn(&ModelFile) -> Vec<u8>, is_attached: fn(Info) -> bool) {
    let attached = |add_on: &[u8]| {
        let model = Model::open(FORMAT_1, Cpu::default())?;
        model.attach(add_on).map(|()| model)
    };
    let add_on = make(&ModelFile::open(FORMAT_1).unwrap());
    assert!(is_attached(attached(&add_on).unwrap().info()));
    fuzz(|rng| attached(&changed(&add_on, &[PICTURE_SPEC, SARCASM_SPEC], rng)));
}

#[test]
fn changed_picture_add_ons_are_refused_or_answer() {
    fuzz_add_on(add_ons::picture, |info| info.pictures);
}

#[test]
fn changed_sarcasm_add_ons_are_refused_or_answer() {
    fuzz_add_on(add_ons::sarcasm, |info| info.tasks.contains(&"sarcasm"));
}
