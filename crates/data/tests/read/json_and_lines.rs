use undertone_data::Options;

use crate::{check, first_error, labelled, read};

#[test]
fn plain_lines_give_one_row_each() {
    check(
        &Options::default(),
        &[
            ("a.txt", "Good, very\n\n\"Bad\n", &["Good, very", "", "\"Bad"]),
            ("a", "{sigh}\r\nI owe $T$\r\n", &["{sigh}", "I owe $T$"]),
            ("a.txt", "a\nb\rc\n", &["a", "b\rc"]),
            ("a.txt", "a\rb\r", &["a", "b"]),
            ("a.txt", "review\nb\n", &["review", "b"]),
            ("a.txt", "{\"text\":\"a\"}\n", &["a"]),
        ],
    );
}

#[test]
fn json_lines_go_on_after_a_bad_row() {
    check(
        &labelled(),
        &[
            ("a.jsonl", "{\"text\":\"a\",\"label\":1.0}\n\n{\"text\":\"b\",\"label\":true}", &["a=1", "b=true"]),
            ("a.jsonl", "{\"text\":\n{\"text\":\"b\"}\n{\"text\":\"c\",\"stars\":4}", &["bad 1", "bad 2", "c*4"]),
            ("a.jsonl", "{\"label\":0}\n{\"text\":[],\"label\":0}\n{\"text\":\"c\",\"label\":0}", {
                &["bad 1", "bad 2", "c=0"]
            }),
            ("a.ndjson", r#"{"Review":"a","Rating":"5"}"#, &["a*5"]),
            ("a.json", r#"[{"text":"a"}]"#, &["fatal 0"]),
        ],
    );
}

#[test]
fn a_named_field_is_the_only_answer() {
    let options = Options { label_column: Some("forum".into()), ..labelled() };
    let content = r#"{"text":"a","label":"pos","stars":5,"aspects":["a"],"forum":"books"}
        {"text":"b","label":"pos"}"#;
    check(&options, &[("a.jsonl", content, &["a=books", "bad 2"])]);
}

#[test]
fn cells_follow_the_first_objects_keys() {
    let content = r#"{"id":1,"text":"a","context":["x"]}
        {"text":"b","lang":"en","context":"y","id":"two"}"#;
    let rows: Vec<_> = read("a.jsonl", content, &Options::default()).into_iter().map(Result::unwrap).collect();
    assert_eq!(rows[0].cells, ["1", "a", "[\"x\"]"]);
    assert_eq!(rows[1].cells, ["two", "b", "y"]);
    assert_eq!((rows[1].line, rows[1].lang.as_deref(), &rows[1].context[..]), (2, Some("en"), &["y".to_owned()][..]));
}

#[test]
fn a_huge_row_is_refused() {
    let message = first_error("a.txt", "a".repeat(17 << 20), &Options::default()).to_string();
    assert!(message.contains("line 1: the row is over 16 MB"), "{message}");
}
