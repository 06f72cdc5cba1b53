//! Model files that are changed under a valid checksum are refused, or answer with numbers. None panics.
//!
//! `FUZZ_SECONDS` lengthens the run, and `FUZZ_MODELS` names a folder of further files to start from.

use std::time::{Duration, Instant};

use fastrand::Rng;
use pollster::block_on;
use serde_json::{Value, json};
use undertone::file::{ModelFile, PICTURE_SPEC, SARCASM_SPEC, SPEC, Writer, seal};
use undertone::{AspectQuery, Model, Options, Picture, Post};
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

fn changed(original: &[u8], rng: &mut Rng) -> Vec<u8> {
    let (file, mut writer) = (ModelFile::open(original).unwrap(), Writer::default());
    writer.copy(&file, |_| true);
    let name = rng.choice([SPEC, SPEC, PICTURE_SPEC, SARCASM_SPEC]).unwrap();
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
    _ = (block_on(model.aspects(&posts, options)), block_on(model.sarcasm(&posts[..1])));
    for result in block_on(model.sentiment(&posts[..1], options)).into_iter().flatten().flatten() {
        assert!(result.verdict.probabilities.iter().flatten().all(|(_, chance)| chance.is_finite()), "{result:?}");
    }
}

#[test]
fn changed_models_are_refused_or_answer() {
    let seconds = std::env::var("FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let more = std::env::var("FUZZ_MODELS").into_iter().flat_map(|folder| std::fs::read_dir(folder).unwrap());
    let files: Vec<_> =
        more.map(|file| std::fs::read(file.unwrap().path()).unwrap()).chain([FORMAT_1.into()]).collect();
    let (end, mut opened, mut tried) = (Instant::now() + Duration::from_secs(seconds), 0, 0);
    let mut failed = Vec::new();
    while tried < 1500 || Instant::now() < end {
        let attempt = || {
            let rng = &mut Rng::with_seed(tried);
            let model = Model::open(&changed(rng.choice(&files).unwrap(), rng), Cpu::default());
            model.map(|model| ask_everything(&model, rng)).is_ok()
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
