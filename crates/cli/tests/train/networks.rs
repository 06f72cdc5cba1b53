//! Training and running the networks for pictures, sarcasm and other languages, over the tiny fixture model.

use serde_json::{Value, json};

use crate::common::Folder;
use crate::{bytes, lines};

const TINY: &str = "--from tiny.safetensors";
const NOUNS: [&str; 4] = ["tea", "room", "staff", "soup"];

/// Red stripes for a positive picture, blue dots for a negative one, of a size that follows `index`.
fn draw(folder: &Folder, name: &str, index: u32, positive: bool) {
    let step = 6 + index;
    let pixel = |x: u32, y: u32| match positive {
        true if (x / step).is_multiple_of(2) => image::Rgb([220, 30, 30]),
        false if x % step < 3 && y % step < 3 => image::Rgb([20u8, 40, 200]),
        _ => image::Rgb([245, 245, 235]),
    };
    folder.write(name, "");
    image::RgbImage::from_fn(120, 90, pixel).save(folder.path(name)).unwrap();
}

#[test]
fn pictures_that_decide_a_target_s_label_are_learned_from_the_twitter_layout() {
    let folder = Folder::new();
    (0..16).for_each(|index| draw(&folder, &format!("photos/{index}.png"), index, index % 2 == 1));
    let target = |index: usize, picture: usize| {
        format!(
            "the $T$ was here {}\n{}\n{}\n{picture}.png\n",
            index / 2,
            NOUNS[index / 2 % 4],
            ["-1", "1"][picture % 2]
        )
    };
    folder.write("train.txt", (0..160).map(|index| target(index, index % 12)).collect::<String>());
    folder.write("test.txt", (200..216).map(|index| target(index, 12 + index % 4)).collect::<String>());
    folder.fails(&format!("train train.txt -o mine.safetensors {TINY}"), "--pictures");
    folder.ok(&format!("train train.txt --pictures photos -o mine.safetensors {TINY}"));

    let accuracy = |flags: &str| {
        folder.json(&format!("eval test.txt --model mine.safetensors --json {flags}"))[0]["accuracy"].as_f64().unwrap()
    };
    assert!(accuracy("--pictures photos") > 0.9 && accuracy("--no-pictures") < 0.8);
    let aspects = &folder
        .json("aspects --text tea,soup --aspects tea,soup --image photos/1.png --model mine.safetensors")[0]["aspects"];
    assert_eq!([0, 1].map(|index| aspects[index]["regions"].as_array().unwrap().len()), [36, 36]);
    folder.fails("sentiment --text tea --image photos/1.png --model tiny.safetensors", "not trained to read pictures");
}

#[test]
fn the_built_in_model_reads_pictures_beside_the_file_and_names_bad_ones() {
    let folder = Folder::new();
    draw(&folder, "posts/a.png", 0, true);
    folder.write("posts/b.png", "<html>");
    let rows =
        [("What a day", "a.png"), ("", "a.png"), ("What a day", "b.png"), ("What a day", "c.png"), ("What a day", "")];
    folder.write("posts/all.jsonl", lines(rows.iter().map(|(text, image)| json!({ "text": text, "image": image }))));
    let (success, stdout, _) = folder.run("sentiment posts/all.jsonl");
    let results: Vec<Value> = stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    for result in &results[..2] {
        let regions = result["regions"].as_array().unwrap();
        assert!((regions.iter().map(|region| region["weight"].as_f64().unwrap()).sum::<f64>() - 1.0).abs() < 1e-4);
    }
    assert!(!success && results[2..4].iter().all(|result| result["error"]["code"] == "invalid-image"), "{stdout}");
    assert!(results[4]["regions"].is_null() && results[4]["score"] != results[0]["score"]);
}

#[test]
fn rows_with_only_a_picture_are_learned() {
    let folder = Folder::new();
    let size = |index: u32| if index < 60 { index / 2 % 12 } else { index - 48 };
    (0..64).for_each(|index| draw(&folder, &format!("{index}.png"), size(index), index % 2 == 1));
    let row = |index: usize| json!({ "text": "", "image": format!("{index}.png"), "label": (["negative", "positive"][index % 2]) });
    folder.write("train.jsonl", lines((0..60).map(row)));
    folder.write("test.jsonl", lines((60..64).map(row)));
    folder.ok(&format!("train train.jsonl -o mine.safetensors {TINY}"));
    assert_eq!(folder.json("eval test.jsonl --model mine.safetensors --json")[0]["accuracy"], 1.0);
}

/// Praise is sarcastic after bad news.
fn replies() -> Folder {
    let folder = Folder::new();
    let row = |index: usize| {
        let (news, label) = [("awful", "SARCASM"), ("lovely", "NOT_SARCASM")][index % 2];
        let context = format!("the {} was {news}", NOUNS[index / 2 % 4]);
        json!({ "text": format!("great {}", index / 2), "context": [context], "author": index % 7, "forum": "food", "label": label })
    };
    folder.write("train.jsonl", lines((0..240).map(row)));
    folder.write("test.jsonl", lines((300..340).map(row)));
    folder
}

#[test]
fn sarcasm_is_learned_from_context_and_the_file_keeps_its_other_verbs() {
    let folder = replies();
    folder.fails("sarcasm --text great --model tiny.safetensors", "not trained for sarcasm");
    folder.ok(&format!("train train.jsonl -o mine.safetensors {TINY} --learning-rate 0.002"));
    let report = &folder.json("eval test.jsonl --history train.jsonl --model mine.safetensors --json")[0];
    assert!(report["task"] == "sarcasm" && report["accuracy"].as_f64().unwrap() > 0.9, "{report}");
    assert_eq!(
        folder.ok("sentiment --text great --model mine.safetensors"),
        folder.ok("sentiment --text great --model tiny.safetensors")
    );

    let judge = |flags: &str| folder.ok(&format!("sarcasm test.jsonl --model mine.safetensors --format csv{flags}"));
    assert!(
        judge("").starts_with(
            "\u{feff}text,context,author,forum,label,undertone_label,p_sincere,p_sarcastic,error,language\n"
        )
    );
    assert!(judge(" --history train.jsonl") != judge(""));
    folder.write("odd.csv", "text,label\nthe tea,1\nthe soup,2\n");
    folder.fails("train odd.csv --task sarcasm -o odd.safetensors", "line 3");
}

#[test]
fn the_built_in_picture_network_still_works_after_training_for_sarcasm() {
    let folder = replies();
    draw(&folder, "a.png", 0, true);
    folder.ok("train test.jsonl -o mine.safetensors --epochs 1");
    let judge = |model: &str| folder.ok(&format!("sentiment --text Saturday --image a.png{model}"));
    assert_eq!(judge(" --model mine.safetensors"), judge(""));
}

#[test]
fn a_study_scores_each_variant_and_writes_no_model() {
    let folder = replies();
    let study =
        "[study]\nseeds = 2\nvariants = [{ name = 'blind', sarcasm = { hide_context = 1 } }, { name = 'whole' }]";
    let sets = "sets = [{ train = ['train.jsonl'], test = ['test.jsonl'] }]";
    folder.write("study.toml", format!("base = 'tiny.safetensors'\nlearning_rate = 0.002\n{sets}\n{study}"));
    let table = folder.ok("train --recipe study.toml");
    let accuracy = |line: &str| line.split_whitespace().find_map(|word| word.parse::<f64>().ok()).unwrap();
    let tests: Vec<_> = table.lines().filter(|line| line.contains("test:")).map(accuracy).collect();
    assert!(table.contains("blind, 2 seeds") && tests[0] < 75.0 && tests[1] > 90.0, "{table}");
    assert!(!folder.path("checkpoints").exists());
}

#[test]
fn both_cross_lingual_methods_answer_as_in_training_and_ignore_the_target_s_labels() {
    let folder = Folder::new();
    let review = |index: usize, opening: &str, flip: usize| {
        let (adjective, label) =
            (["awful", "great", "bad", "good"][index % 4], ["negative", "positive"][(index + flip) % 2]);
        json!({ "text": format!("{opening} {} was {adjective} {index}", NOUNS[index / 4 % 4]), "label": label })
    };
    folder.write("source.jsonl", lines((0..200).map(|index| review(index, "the", 0))));
    folder.write("dev.jsonl", lines((200..240).map(|index| review(index, "the", usize::from(index % 5 == 0)))));
    folder.write("right.jsonl", lines((0..100).map(|index| review(index, "a", 0))));
    folder.write("wrong.jsonl", lines((0..100).map(|index| review(index, "a", 1))));
    folder.write("words.tsv", "word\tpolarity\nGreat\tpositive\nawful\t-2.5\n");
    for (method, printed) in
        [("topic-gate", "Topic 15 of the unlabelled text"), ("sadan --lexicon words.tsv", "Lexicon tokens")]
    {
        let train = |target: &str| {
            let flags = format!("--unlabelled {target}.jsonl --method {method} --epochs 12 -o {target}.safetensors");
            (
                folder.run(&format!("train source.jsonl --dev dev.jsonl {flags} {TINY}")),
                bytes(&folder, &format!("{target}.safetensors")),
            )
        };
        let ((success, stdout, stderr), written) = train("right");
        assert!(success && stderr.contains(printed) && stderr.contains("critic's distance"), "{stderr}");
        assert!(train("wrong").1 == written, "{method}");
        let accuracy = |file: &str| {
            folder.json(&format!("eval {file} --model right.safetensors --json"))[0]["accuracy"].as_f64().unwrap()
        };
        assert!(stdout.contains(&format!("40     {:.1}%", 100.0 * accuracy("dev.jsonl"))), "{stdout}");
        assert!(accuracy("right.jsonl") > 0.9, "{method}");
        assert!(
            folder.json("sentiment --text great.bad --explain --sentences --model right.safetensors")[0]["words"]
                .is_array()
        );
    }
    folder.write("words.tsv", "great\tpositive\nawful\n");
    folder.fails(
        &format!("train source.jsonl --unlabelled right.jsonl --method sadan --lexicon words.tsv -o x {TINY}"),
        "line 2",
    );
    folder.fails("train source.jsonl --unlabelled right.jsonl --method sadan -o x", "--lexicon");
}

/// The two languages share no word, not even a script. The labels' names say nothing, and swapping them in English must
/// swap the answers in Chinese.
#[test]
fn both_cross_lingual_methods_carry_english_labels_over_to_chinese() {
    let english =
        (["room", "soup", "waiter", "hotel", "music", "view"], ["awful", "great", "dirty", "lovely", "bad", "good"]);
    let chinese = (
        ["手机", "电影", "衣服", "快递", "电脑", "老师"],
        ["很糟糕", "很棒", "太差了", "非常好", "让人失望", "让人满意"],
    );
    let folder = Folder::new();
    folder.write("words.tsv", "great\tpositive\nawful\tnegative\n棒\tpositive\n差\tnegative\n");
    for (method, labels) in [("topic-gate", ["a", "b"]), ("sadan --lexicon words.tsv", ["b", "a"])] {
        let row = |text: String, index: usize| json!({ "text": text, "label": labels[index % 2] });
        let source = |index: usize| {
            let verb = ["was", "is really"][index / 36];
            row(format!("The {} {verb} {}.", english.0[index / 6 % 6], english.1[index % 6]), index)
        };
        let target = |index: usize| row(format!("这个{}{}。", chinese.0[index / 6], chinese.1[index % 6]), index);
        folder.write("source.jsonl", lines((0..72).map(source)));
        folder.write("target.jsonl", lines((0..24).map(target)));
        folder.write("test.jsonl", lines((24..36).map(target)));
        folder.ok(&format!("train source.jsonl --unlabelled target.jsonl --method {method} -o mine"));
        let accuracy = folder.json("eval test.jsonl --model mine --json")[0]["accuracy"].as_f64().unwrap();
        assert!(accuracy > 0.9, "{method}: {accuracy}");
    }
}
