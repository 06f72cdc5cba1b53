//! `undertone train`, `eval` and `export`, on the tiny fixture model so that each run takes a moment.

mod common;

use std::process::Stdio;
use std::time::Duration;

use safetensors::Dtype;
use safetensors::tensor::TensorView;
use serde_json::json;
use undertone::file::ModelFile;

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

#[test]
fn own_labels_are_learned_scored_and_exported() {
    let folder = kinds();
    assert!(folder.ok(&format!("train kinds.csv -o mine.safetensors {TINY}")).contains("majority baseline"));
    let result = &folder.json("sentiment --model mine.safetensors --text tea")[0];
    assert!(
        result["score"].is_null() && result["probabilities"].as_object().unwrap().keys().eq(["Drinks", "other"]),
        "{result}"
    );
    folder.fails("aspects --model mine.safetensors --text tea", "not trained for aspects");

    let report =
        &folder.json("eval kinds.csv --model mine.safetensors --baseline mine.safetensors.checkpoint --json")[0];
    assert!(report["accuracy"].as_f64().unwrap() > 0.95 && report["majority"] == 0.75, "{report}");
    assert!(report["baseline"]["difference"].as_f64().unwrap().abs() <= 0.01, "{report}");
    assert!(folder.ok("eval kinds.csv --model mine.safetensors").contains("confusion matrix"));
    folder.fails("eval kinds.csv --model tiny.safetensors", "--map");
    assert_eq!(folder.json("eval kinds.csv --model tiny.safetensors --map Drinks=positive --map other=negative --map OTHER=negative --json")[0]["count"], 200);

    folder.ok("export mine.safetensors.checkpoint -o again.safetensors");
    folder.ok("export mine.safetensors.checkpoint -o small.safetensors --bits 4");
    assert!(bytes(&folder, "again.safetensors") == bytes(&folder, "mine.safetensors"));
    assert!(bytes(&folder, "small.safetensors").len() < bytes(&folder, "mine.safetensors").len());
}

#[test]
fn stars_keep_a_score() {
    let folder = Folder::new();
    let stars = |_: &str, adjective: &str| {
        (1 + ["awful", "bad", "lovely", "good", "great"].iter().position(|word| *word == adjective).unwrap())
            .to_string()
    };
    folder.write("stars.csv", reviews("text,stars", stars));
    folder.ok(&format!("train stars.csv -o mine.safetensors --epochs 12 {TINY}"));
    folder.write("in.txt", "the tea was great 7\nthe tea was awful 7\n");
    let results = folder.json("sentiment in.txt --model mine.safetensors");
    assert_eq!([&results[0]["label"], &results[1]["label"]], ["5", "1"]);
    assert!(results[0]["score"].as_f64().unwrap() > 0.5 && results[1]["score"].as_f64().unwrap() < -0.5);
}

#[test]
fn a_killed_run_resumes_to_the_same_bytes_on_any_number_of_threads() {
    let folder = kinds();
    let train = |rest: &str| format!("train kinds.csv --epochs 25 {TINY} -o {rest}");
    folder.ok(&train("whole.safetensors"));
    folder.ok(&train("other.safetensors --seed 1"));

    folder.write("broken.safetensors", "an earlier model");
    let mut child = folder
        .command(&train("broken.safetensors"))
        .env("RAYON_NUM_THREADS", "1")
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    while !folder.path("broken.safetensors.checkpoint").exists() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(1));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(bytes(&folder, "broken.safetensors"), b"an earlier model");
    folder.fails(&train("broken.safetensors --resume --seed 1"), "other rows, settings or base");
    let (success, _, stderr) = folder.run(&train("broken.safetensors --resume"));
    assert!(success && stderr.contains("Resuming at step") && stderr.contains("Epoch 25"), "{stderr}");
    assert!(bytes(&folder, "broken.safetensors") == bytes(&folder, "whole.safetensors"));
    assert!(bytes(&folder, "other.safetensors") != bytes(&folder, "whole.safetensors"));
}

#[test]
fn a_run_that_overflows_leaves_the_model_and_the_checkpoint() {
    let folder = kinds();
    folder.ok(&format!("train kinds.csv -o mine.safetensors --epochs 1 {TINY}"));
    let files = || ["mine.safetensors", "mine.safetensors.checkpoint"].map(|name| bytes(&folder, name));
    let before = files();
    folder.fails("train kinds.csv -o mine.safetensors --from tiny.safetensors --learning-rate 1e30", "not a number");
    assert!(files() == before);
}

#[test]
fn what_cannot_be_trained_is_refused_with_its_cause() {
    let folder = kinds();
    folder.write("same.csv", reviews("text,label", |_, _| "a".into()));
    folder.write("reserved.csv", reviews("text,label", |noun, _| if noun == "tea" { "Unknown" } else { noun }.into()));
    folder.write("gap.csv", "text,label\nthe tea,a\nthe soup,\n");
    folder.write("thai.csv", reviews("text,label", |noun, _| noun.into()).replace("the ", "อาหารอร่อยมากบริการดีเยี่ยม "));
    folder.write("new.csv", "text,label\nthe bill,billing\n");
    folder.write("empty.csv", "text,label\n");
    for (arguments, message) in [
        ("same.csv", "at least two labels"),
        ("reserved.csv", "reserved"),
        ("gap.csv", "line 3"),
        ("thai.csv", "--from"),
        ("empty.csv", "no rows"),
        ("kinds.csv --dev kinds.csv", "no rows left"),
        ("kinds.csv --dev new.csv", "in no training row"),
        ("kinds.csv --epochs 0", "at least 1"),
        ("kinds.csv --vocabulary-from kinds.csv", "hub base"),
    ] {
        folder.fails(&format!("train {arguments} -o mine.safetensors {TINY}"), message);
    }
    folder.fails("train kinds.csv -o kinds.csv", "is an input");
    folder.fails("train kinds.csv -o mine.safetensors --from missing.safetensors", "no file or folder");
    if !cfg!(feature = "cuda") {
        folder.fails("train kinds.csv -o mine.safetensors --device cuda", "--features cuda");
    }
    assert!(!folder.path("mine.safetensors").exists());
}

#[test]
fn a_recipe_mixes_tasks_and_keeps_test_texts_out() {
    let folder = Folder::new();
    let row = |index: usize| {
        let (adjective, label) = [("great", "positive"), ("awful", "negative")][index % 2];
        let term = json!({ "term": "tea", "start": 4, "end": 7, "label": label });
        format!(
            "{}\n",
            json!({ "text": format!("the tea was {adjective} {index}"), "label": label, "aspects": [term] })
        )
    };
    folder.write("data/a/train.jsonl", (0..40).map(row).collect::<String>());
    folder.write("data/a/dev.jsonl", (35..45).map(row).collect::<String>());
    folder.write("data/b/test.jsonl", (0..10).map(row).collect::<String>().replace("the tea", "THE TEA"));
    folder.write("mix.toml", "base = 'tiny.safetensors'\nepochs = 1\n[[sets]]\ntrain = ['a/train.jsonl']\ndev = ['a/dev.jsonl']\nshare = 2.5\n");
    let (success, _, stderr) = folder.run("train --recipe mix.toml --data data");
    assert!(success && stderr.contains("25 training rows, 10 dev rows"), "{stderr}");
    let report = &folder.json("eval data/a/dev.jsonl --model checkpoints/mix.safetensors --task aspects --json")[0];
    assert!(report["task"] == "term" && report["accuracy"] == 1.0 && report["terms"]["support"] == 10, "{report}");
    folder.write("more.toml", "extends = 'mix.toml'\nbase = 'checkpoints/mix.safetensors.checkpoint'\nepochs = 2");
    let (success, _, stderr) = folder.run("train --recipe more.toml --data data");
    assert!(success && stderr.contains("25 training rows") && stderr.contains("Epoch 2"), "{stderr}");
    folder.write("mix.toml", "epoks = 1");
    folder.fails("train --recipe mix.toml", "epoks");
}

#[test]
fn a_hugging_face_folder_keeps_the_pieces_that_its_texts_use() {
    let folder = Folder::new();
    let tiny = bytes(&folder, "tiny.safetensors");
    let (file, base) = (ModelFile::open(&tiny).unwrap(), undertone_train::Base::from_model_file(&tiny).unwrap());
    let values: Vec<_> = base
        .tensors
        .iter()
        .map(|(name, tensor)| (name, tensor.dims(), tensor.flatten_all().unwrap().to_vec1::<f32>().unwrap()))
        .collect();
    let views = values.iter().map(|(name, shape, values)| {
        (format!("bert.{name}"), TensorView::new(Dtype::F32, shape.to_vec(), bytemuck::cast_slice(values)).unwrap())
    });
    let spec = file.spec().unwrap();
    let ids: serde_json::Map<_, _> =
        spec.vocabulary.pieces.iter().enumerate().map(|(id, piece)| (piece.to_string(), json!(id))).collect();
    folder.write("base/model.safetensors", safetensors::serialize(views, None).unwrap());
    folder.write("base/config.json", serde_json::to_vec(&spec.encoder).unwrap());
    folder.write(
        "base/tokenizer.json",
        json!({ "model": { "continuing_subword_prefix": "##", "vocab": ids } }).to_string(),
    );
    folder.write("rows.csv", reviews("text,label", |noun, _| (noun == "tea").to_string()).replace("soup", "room"));
    folder.write("more.txt", "soup\n");

    for (flag, kept) in [("", false), (" --vocabulary-from more.txt", true)] {
        folder.ok(&format!("train rows.csv --from base --epochs 1 -o mine.safetensors{flag}"));
        let pieces = ModelFile::open(&bytes(&folder, "mine.safetensors")).unwrap().spec().unwrap().vocabulary.pieces;
        assert_eq!(["tea", "soup", "poor"].map(|piece| pieces.contains(&piece.into())), [true, kept, false]);
    }
}
