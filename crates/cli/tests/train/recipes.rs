//! What the shipped recipes rely on: labels by id, pinned files, guest languages, the embedding and soft targets.

use pollster::block_on;
use serde_json::json;
use undertone::{Model, Post};
use undertone_cpu::Cpu;

use crate::common::Folder;
use crate::{bytes, lines, spec, write_base};

const NOUNS: [&str; 3] = ["tea", "room", "staff"];
const SETTINGS: &str = "learning_rate = 0.003\nhead_learning_rate = 0.01\nbalance = false\n";

/// Texts with ids, and their labels apart. The last 30 are in a guest language, and alone have "soup".
fn labelled_by_id() -> Folder {
    let folder = Folder::new();
    write_base(&folder);
    let opinion = |index: usize| [("great", "positive"), ("awful", "negative")][index % 2];
    let text = |index: usize| {
        let (lang, more) = if index < 210 { ("en", "") } else { ("xx", " soup") };
        let text = format!("the {} was {} {index}{more}", NOUNS[index % 3], opinion(index).0);
        json!({ "id": format!("t-{index}"), "text": text, "lang": lang })
    };
    let names = json!({ "list": "a", "names": { "0": ["tea"], "1": ["room", "the room"], "2": ["staff"] } });
    let labels = |index: usize| {
        let label = opinion(index).1;
        json!({ "id": format!("t-{index}"), "label": label, "topics": { (index % 3).to_string(): label } })
    };
    folder.write("data/a/train.jsonl", lines((0..240).map(text)));
    folder.write("labels.jsonl", lines([names].into_iter().chain((0..240).map(labels))));
    folder
}

const BY_ID: &str = "sets = [{ train = ['a/train.jsonl'], labels = ['./labels.jsonl'], splice = 0.3 }]\n";

#[test]
fn topics_that_a_row_does_not_list_are_learned_as_absent_and_guest_pieces_stay_out() {
    let folder = labelled_by_id();
    let tables = "connectives = { en = ['. '] }\nvocabulary = { from_rows = true, languages = ['en'] }";
    folder.write("a.toml", format!("base = 'base'\nepochs = 25\n{SETTINGS}{BY_ID}{tables}"));
    folder.ok("train --recipe a.toml --data data -o a.safetensors");
    folder.write("asked.txt", "the room was awful 7\n");
    let aspects = &folder.json("aspects asked.txt --aspects tea,room --model a.safetensors")[0]["aspects"];
    assert_eq!([&aspects[0]["label"], &aspects[1]["label"]], ["absent", "negative"]);

    let trained = undertone_train::Checkpoint::read(&folder.path("a.safetensors.checkpoint")).unwrap().state.spec;
    let shipped = spec(&folder, "a.safetensors");
    assert_eq!([&trained, &shipped].map(|spec| spec.vocabulary.pieces.contains(&"soup".into())), [true, false]);
    assert_eq!(shipped.languages, ["en"]);

    folder.write("labels.jsonl", r#"{ "id": "t-999", "label": "positive" }"#);
    folder.fails("train --recipe a.toml --data data", "line 1: no text has the id");
}

#[test]
fn a_data_file_must_be_pinned_and_match_its_checksum() {
    let folder = labelled_by_id();
    folder.write("data/empty.txt", "");
    folder.write("a.toml", format!("base = 'base'\nchecksums = 'sums'\n{BY_ID}"));
    let of_nothing = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";
    for (name, message) in [("empty.txt", "train.jsonl has no checksum"), ("a/train.jsonl", "pins e3b0")] {
        folder.write("sums", format!("{of_nothing}  {name}\n"));
        folder.fails("train --recipe a.toml --data data", message);
    }
}

#[test]
fn the_embedding_loss_holds_texts_where_the_base_has_them() {
    let folder = labelled_by_id();
    let embed = |weight: f32, rates: &str| {
        let embedding = format!("embedding = {{ space = 'base', weight = {weight:?} }}");
        folder.write("a.toml", format!("base = 'base'\nepochs = 8\n{rates}{BY_ID}{embedding}"));
        folder.ok("train --recipe a.toml --data data -o a.safetensors");
        let model = Model::open(&bytes(&folder, "a.safetensors"), Cpu::default()).unwrap();
        let posts = NOUNS.map(|noun| Post { text: format!("the {noun} was awful 500"), ..Post::default() });
        block_on(model.embed(&posts)).unwrap().into_iter().flat_map(|it| it.unwrap().embedding.unwrap()).collect()
    };
    let base: Vec<f32> = embed(1.0, "learning_rate = 0\nhead_learning_rate = 0\n");
    let cosine = |other: Vec<f32>| base.iter().zip(other).map(|(a, b)| a * b).sum::<f32>() / NOUNS.len() as f32;
    let [free, held] = [0.0, 10.0].map(|weight| cosine(embed(weight, SETTINGS)));
    assert!(held > 0.98 && 1.0 - free > 3.0 * (1.0 - held), "{held} against {free}");
}

#[test]
fn soft_targets_teach_rows_that_have_no_labels() {
    let folder = labelled_by_id();
    let row = |index: usize| {
        let (adjective, label) = [("good", "positive"), ("bad", "negative")][index % 2];
        json!({ "text": format!("it was {adjective} {index}"), "label": label })
    };
    folder.write("data/few/train.jsonl", lines((0..8).map(row)));
    // The teacher has learned the opposite of what the tiny model knows.
    let opposite = "sets = [{ train = ['a/train.jsonl'], labels = ['./labels.jsonl'], tasks = ['sentiment'], \
                    map = { positive = 'negative', negative = 'positive' } }]";
    folder.write("teacher.toml", format!("base = 'tiny.safetensors'\nepochs = 10\n{SETTINGS}{opposite}"));
    folder.ok("train --recipe teacher.toml --data data -o teacher.safetensors");
    let sets = "sets = [{ train = ['few/train.jsonl'] }, { train = ['a/train.jsonl'], unlabelled = true, soft = 1 }]";
    let student = format!("base = 'tiny.safetensors'\nepochs = 10\n{SETTINGS}{sets}\n");
    folder.write("student.toml", &student);
    folder.fails("train --recipe student.toml --data data", "soft_teacher");
    folder.write("student.toml", student + "soft_teacher = 'teacher.safetensors'");
    folder.ok("train --recipe student.toml --data data -o student.safetensors");
    folder.write("asked.txt", "the tea was great 500\n");
    let label = |model: &str| folder.json(&format!("sentiment asked.txt --model {model}"))[0]["label"].clone();
    assert_eq!([label("tiny.safetensors"), label("student.safetensors")], ["positive", "negative"]);
}
