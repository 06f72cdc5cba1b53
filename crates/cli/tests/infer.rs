//! `undertone sentiment`, `aspects` and `embed`.

mod common;

use std::fs::File;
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
    let empty =
        json!({ "label": "unknown", "score": null, "probabilities": null, "language": null, "reason": "empty" });
    assert_eq!(results[2], empty);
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
        vec!["id", "Review", "label", "undertone_label", "score", "p_negative", "p_positive", "error", "language"]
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

fn case(folder: &Folder, name: &str) {
    folder
        .write(name, std::fs::read(format!("{}/../../tests/cases/files/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap());
}

#[test]
fn a_title_is_judged_with_its_body() {
    let folder = Folder::new();
    case(&folder, "title-and-body.csv");
    let complaints = |flags: &str| {
        let results = folder.json(&format!("sentiment title-and-body.csv{flags}"));
        (0..results.len()).filter(|&row| results[row]["label"] == "negative").collect::<Vec<_>>()
    };
    assert_eq!(complaints(""), [0, 1, 3, 5, 6]);
    assert_eq!(complaints(" --column 1 --column body"), [0, 1, 3, 5, 6]);
    assert_eq!(folder.json("sentiment title-and-body.csv --column body")[0]["label"], "unknown");
}

#[test]
fn standard_error_says_which_sheet_and_columns_were_taken() {
    let folder = Folder::new();
    case(&folder, "three-sheets.xlsx");
    let (_, stdout, stderr) = folder.run("sentiment three-sheets.xlsx --model tiny.safetensors");
    assert_eq!(stdout.lines().count(), 2);
    assert!(stderr.contains(r#"sheet "Jan"; text from "review"; left out: sheet "Feb", "Mar""#), "{stderr}");
    let all = "three-sheets.xlsx --model tiny.safetensors --sheet Jan --sheet Feb --sheet Mar";
    assert_eq!(folder.json(&format!("sentiment {all}")).len(), 102);
    assert_eq!(folder.json(&format!("eval {all} --json"))[0]["count"], 102);
}

#[test]
fn eval_skips_and_counts_rows_without_a_label_and_reads_a_wide_table() {
    let folder = Folder::new();
    folder.write("in.csv", "airline_sentiment,text\npositive,great tea\n,some tea\nnegative,awful tea\n");
    let (success, stdout, stderr) = folder.run("eval in.csv --model tiny.safetensors");
    assert!(success && stdout.contains("2 answers") && stderr.contains("skipped 1 row without a label"), "{stderr}");
    folder.write("wide.csv", "text,food,service\nSuperb pasta,positive,\nA rude waiter,,negative\n");
    assert_eq!(folder.json("eval wide.csv --json")[0]["task"], "topic");
}

#[test]
fn output_into_the_input_is_refused() {
    let folder = Folder::new();
    folder.write("in.txt", "the tea was great\n");
    for arguments in ["sentiment in.txt --model tiny.safetensors", "sentiment --model tiny.safetensors"] {
        let file = || File::options().read(true).append(true).open(folder.path("in.txt")).unwrap();
        let output = folder.command(arguments).stdin(file()).stdout(file()).output().unwrap();
        assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains("write it to another"));
        assert_eq!(std::fs::read_to_string(folder.path("in.txt")).unwrap(), "the tea was great\n");
    }
}

#[test]
fn messages_and_json_hold_no_escape_codes() {
    let folder = Folder::new();
    folder.write("in.jsonl", r#"{"text": "tea", "image": "\u001b[2J.png", "label": "\u001b[2J"}"#);
    let commands = [
        "sentiment in.jsonl",
        "sentiment \x1b[2J.csv",
        "sentiment in.jsonl \u{9b}2J.csv",
        "eval in.jsonl --no-pictures --model tiny.safetensors",
        "sentiment --sentences --text tea\u{9b}2Jtea --model tiny.safetensors",
    ];
    for arguments in commands {
        let (_, stdout, stderr) = folder.run(arguments);
        let both = stdout + &stderr;
        assert!(both.contains("2J") && !both.contains(['\x1b', '\u{9b}']), "{arguments:?}: {both:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn csv_keeps_escape_codes_for_a_file_but_not_for_a_terminal() {
    let folder = Folder::new();
    folder.write("in.csv", "id\x1b[2J,text\n1,tea\x1b[2J\n");
    let arguments = "sentiment in.csv --model tiny.safetensors --format csv";
    assert!(folder.ok(arguments).starts_with("\u{feff}id\x1b[2J,text,"));
    // util-linux's `script` gives a command a terminal.
    let command = format!("'{}' {arguments}", env!("CARGO_BIN_EXE_undertone"));
    let mut script = std::process::Command::new("script");
    let output = script.args(["-qec", &command, "/dev/null"]).current_dir(folder.path("")).output().unwrap();
    let shown = String::from_utf8(output.stdout).unwrap();
    assert!(shown.contains("1,tea [2J,") && !shown.contains(['\x1b', '\u{feff}']), "{shown:?}");
}

#[test]
fn a_table_shows_the_clause_of_a_topic() {
    let folder = Folder::new();
    folder.write("in.txt", "The mug is lovely, but the parcel arrived two weeks late.\n");
    let clause = folder.json("aspects in.txt --aspects delivery")[0]["aspects"][0]["clause"]["text"].clone();
    let table = folder.ok("aspects in.txt --aspects delivery --format table");
    assert!(table.contains(&format!(": “{}”", clause.as_str().expect("a clause"))), "{table}");
}

#[test]
fn embed_puts_like_texts_near_each_other() {
    let folder = Folder::new();
    folder.write("in.txt", "My card has not arrived\nI am still waiting for my card\nThe soup was too salty\n\n");
    let results = folder.json("embed in.txt");
    let vector = |row: usize| serde_json::from_value::<Vec<f32>>(results[row]["embedding"].clone()).unwrap();
    let cosine = |a, b| vector(a).iter().zip(vector(b)).map(|(x, y)| x * y).sum::<f32>();
    assert!((cosine(0, 0) - 1.0).abs() < 1e-4 && cosine(0, 1) > cosine(0, 2) + 0.2);
    assert_eq!(results[3], json!({ "embedding": null, "language": null, "reason": "empty" }));

    let csv = folder.ok("embed in.txt --format csv");
    let first = csv::Reader::from_reader(csv.as_bytes()).into_records().next().unwrap().unwrap();
    assert_eq!(first.iter().filter_map(|cell| cell.parse().ok()).collect::<Vec<f32>>(), vector(0));
    let table = folder.ok("embed in.txt --format table");
    assert!(table.lines().nth(1).unwrap().starts_with(&format!("{:+.3} ", vector(0)[0])), "{table}");
}

#[test]
fn a_picture_of_one_endless_row_is_refused() {
    let folder = Folder::new();
    case(&folder, "thin.png");
    folder.fails("sentiment --text nice --image thin.png", "100000000 × 1 pixels");
}
