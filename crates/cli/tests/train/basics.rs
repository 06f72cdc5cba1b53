//! `undertone train`, `eval` and `export` on a user's own file.

use std::process::Stdio;
use std::time::Duration;

use serde_json::json;
use undertone::spec::Task;

use crate::common::Folder;
use crate::{TINY, bytes, kinds, reviews, spec};

/// What release 0.1.0 fitted for the fixture checkpoint, in the model that it wrote beside it.
const OLD_TEMPERATURE: f32 = 0.98;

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
    let unfinished = bytes(&folder, "broken.safetensors.checkpoint");
    folder.fails(&train("broken.safetensors"), "pass --resume");
    assert!(bytes(&folder, "broken.safetensors.checkpoint") == unfinished);
    let hidden = |entry: &std::fs::DirEntry| entry.file_name().to_string_lossy().starts_with('.');
    assert!(!cfg!(target_os = "linux") || !folder.path("").read_dir().unwrap().flatten().any(|entry| hidden(&entry)));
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
fn a_checkpoint_of_the_first_release_exports_with_its_calibration_and_trains_on() {
    let folder = kinds();
    folder.write("old.checkpoint", include_bytes!("../../../../tests/fixtures/format-1-checkpoint.safetensors"));
    folder.ok("export old.checkpoint -o old.safetensors");
    let temperature = spec(&folder, "old.safetensors").questions[&Task::Sentiment].temperature;
    assert!((temperature - OLD_TEMPERATURE).abs() < 0.01, "{temperature}");
    let accuracy = |model: &str| folder.json(&format!("eval kinds.csv --model {model} --json"))[0]["accuracy"].clone();
    assert_eq!([accuracy("old.safetensors"), accuracy("old.checkpoint")], [1.0, 1.0]);
    folder.ok("train kinds.csv --from old.checkpoint --epochs 1 -o new.safetensors");
}

#[test]
fn a_long_row_with_terms_teaches_its_own_label_too() {
    let folder = Folder::new();
    let row = |index: usize| {
        let (noun, label) = [("tea", "drinks"), ("room", "lodging")][index % 2];
        let (adjective, polarity) = [("great", "positive"), ("awful", "negative")][index / 2 % 2];
        let text = format!("the {noun} was {adjective} {index}. {}", format!("it was the {noun}. ").repeat(20));
        let term = json!({ "term": noun, "start": 4, "end": 4 + noun.len(), "label": polarity });
        format!("{}\n", json!({ "text": text, "label": label, "aspects": [term] }))
    };
    folder.write("long.jsonl", (0..80).map(row).collect::<String>());
    assert!(folder.ok(&format!("train long.jsonl -o mine.safetensors {TINY}")).contains("sentiment, long.jsonl"));
    assert_eq!(folder.json("eval long.jsonl --model mine.safetensors --task sentiment --json")[0]["accuracy"], 1.0);
}
