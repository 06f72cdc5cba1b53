//! `undertone sentiment` and `undertone aspects`.

mod common;

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use common::Folder;

#[test]
fn the_built_in_model_judges_three_languages() {
    let folder = Folder::new();
    folder.write("in.txt", "What a wonderful stay!\n质量太差了，很失望\n\nSản phẩm rất tốt, mình rất thích\n");
    let results = folder.json("sentiment in.txt");
    assert_eq!(
        results.iter().map(|result| &result["label"]).collect::<Vec<_>>(),
        ["positive", "negative", "unknown", "positive"]
    );
    assert_eq!(results[2], json!({ "label": "unknown", "score": null, "probabilities": null }));
    let share = |label: &str| results[0]["probabilities"][label].as_f64().unwrap();
    assert!((results[0]["score"].as_f64().unwrap() - (share("positive") - share("negative"))).abs() < 1e-6);
}

#[test]
fn aspect_offsets_count_code_points() {
    let folder = Folder::new();
    folder.write("in.jsonl", r#"{"text": "😍 The pasta was superb.", "aspects": ["pasta"]}"#);
    let aspect = &folder.json("aspects in.jsonl")[0]["aspects"][0];
    assert_eq!(
        [&aspect["term"], &aspect["start"], &aspect["end"], &aspect["label"]],
        [&json!("pasta"), &json!(6), &json!(11), &json!("positive")]
    );
}

#[test]
fn many_rows_come_out_in_order() {
    let folder = Folder::new();
    let words =
        |index: usize| if index.count_ones().is_multiple_of(2) { ("great", "positive") } else { ("awful", "negative") };
    folder.write("in.txt", (0..5000).map(|index| format!("the tea was {}\n", words(index).0)).collect::<String>());
    let results = folder.json("sentiment in.txt --model tiny.safetensors");
    assert!(results.iter().map(|result| result["label"].as_str().unwrap()).eq((0..5000).map(|index| words(index).1)));
}

#[test]
fn a_pipe_is_answered_line_by_line_and_may_close_early() {
    let folder = Folder::new();
    let mut child = folder
        .command("sentiment --model tiny.safetensors")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut input, mut output) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for (text, label) in [("the tea was great", "positive"), ("the tea was awful", "negative")] {
        writeln!(input, "{text}").unwrap();
        assert_eq!(serde_json::from_str::<Value>(&output.next().unwrap().unwrap()).unwrap()["label"], label);
    }
    drop(output);
    writeln!(input, "nobody reads this").unwrap();
    assert!(child.wait().unwrap().success());
}

#[test]
fn csv_keeps_the_columns_and_holds_no_formula() {
    let folder = Folder::new();
    folder.write("in.csv", "id;Review;label\r\n-1;\"the tea\nwas great\";x\r\n2;=1+1 awful;@y\r\n3;;z\r\n");
    let output = folder.ok("sentiment in.csv --model tiny.safetensors --format csv");
    let rows: Vec<_> = csv::ReaderBuilder::new()
        .has_headers(false)
        .from_reader(output.as_bytes())
        .into_records()
        .map(Result::unwrap)
        .collect();
    assert_eq!(
        &rows[0],
        vec!["id", "Review", "label", "undertone_label", "score", "p_negative", "p_positive", "error"]
    );
    let starts: Vec<Vec<_>> = rows[1..].iter().map(|row| row.iter().take(3).collect()).collect();
    assert_eq!(starts, [["-1", "the tea\nwas great", "x"], ["2", "'=1+1 awful", "'@y"], ["3", "", "z"]]);
    assert_eq!((&rows[1][3], &rows[3][3]), ("positive", "unknown"));
}

#[test]
fn a_table_passes_no_control_characters_to_the_terminal() {
    let output = Folder::new().ok("aspects --model tiny.safetensors --format table --aspects tea --text tea\x1b[2J");
    assert!(output.contains("tea [2J") && !output.contains('\x1b'), "{output}");
}

#[test]
fn a_bad_row_has_an_error_in_its_place_and_the_rest_go_on() {
    let folder = Folder::new();
    folder.write("in.jsonl", "{\"text\": \"good\"}\n{\"text\": \n{\"text\": \"bad\"}\n");
    let (success, stdout, stderr) = folder.run("sentiment in.jsonl --model tiny.safetensors");
    assert!(!success && stderr.contains("line 2") && stderr.contains("1 of 3 rows"), "{stderr}");
    assert_eq!(stdout.lines().map(|line| line.contains("invalid-input")).collect::<Vec<_>>(), [false, true, false]);
}

#[test]
fn wrong_files_are_named() {
    let folder = Folder::new();
    folder.write("page.html", "<!doctype html>");
    folder.write("gbk.csv", b"id,text\n1,\xba\xdc\xba\xc3\n");
    folder.fails("sentiment --text hi --model page.html", "not an undertone model");
    folder.fails("sentiment missing.csv", "missing.csv");
    folder.fails("sentiment gbk.csv", "--encoding");
    assert_eq!(folder.json("sentiment gbk.csv --encoding gb18030")[0]["label"], "positive");
}
