use undertone_data::Options;

use crate::{check, column, first_error, labelled, notes, read};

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
            ("a.jsonl", "{\"text\":\n{\"text\":\"b\"}\n{\"text\":\"c\",\"stars\":4}", &["bad 1", "c*4"]),
            ("a.jsonl", "{\"label\":0}\n{\"text\":[],\"label\":0}\n{\"text\":\"c\",\"label\":0}", {
                &["bad 1", "bad 2", "c=0"]
            }),
            ("a.ndjson", r#"{"Review":"a","Rating":"5"}"#, &["a*5"]),
            ("a.json", r#"[{"text":"a","label":1}]"#, &["a=1"]),
        ],
    );
}

#[test]
fn a_named_field_is_the_only_answer() {
    let options = Options { label_column: Some("forum".into()), ..labelled() };
    let content = r#"{"text":"a","label":"pos","stars":5,"aspects":["a"],"forum":"books"}
        {"text":"b","label":"pos"}"#;
    check(&options, &[("a.jsonl", content, &["a=books"])]);
}

#[test]
fn cells_follow_the_fields_in_the_order_of_their_first_use() {
    let content = r#"{"id":1,"text":"a","context":["x"]}
        {"text":"b","lang":"en","context":"y","id":"two"}"#;
    let rows: Vec<_> = read("a.jsonl", content, &Options::default()).into_iter().map(Result::unwrap).collect();
    assert_eq!(rows[0].cells, ["1", "a", "[\"x\"]", ""]);
    assert_eq!(rows[1].cells, ["two", "b", "y", "en"]);
    assert_eq!((rows[1].line, rows[1].lang.as_deref(), &rows[1].context[..]), (2, Some("en"), &["y".to_owned()][..]));
}

#[test]
fn json_is_read_as_tools_write_it() {
    let files = [
        "[\n  {\n    \"text\": \"a\"\n  },\n  {\"text\": \"b\"}\n]\n",
        "{\n  \"text\": \"a\"\n}\n{\n  \"text\": \"b\"\n}\n",
        r#"["a", "b"]"#,
        r#"{"message": "ok", "data": {"total": 2, "list": [{"content": "a"}, {"content": "b"}]}}"#,
        "{\"page\":1,\"items\":[{\"body\":\"a\"}]}\n{\"page\":2,\"items\":[{\"body\":\"b\"}]}",
        r#"[{"product": "Mug", "reviews": [{"text": "a"}]}, {"product": "Lamp", "reviews": [{"text": "b"}]}]"#,
        // pandas, in its three shapes
        r#"{"id": {"0": 1, "1": 2}, "text": {"0": "a", "1": "b"}}"#,
        r#"{"0": {"text": "a"}, "1": {"text": "b"}}"#,
        r#"{"columns": ["id", "text"], "index": [0, 1], "data": [[1, "a"], [2, "b"]]}"#,
        r#"{"text": ["a", "b"], "label": [0, 1]}"#,
        // YouTube
        r#"{"kind": "youtube#commentThreadListResponse", "items": [
            {"snippet": {"topLevelComment": {"snippet": {"textDisplay": "<b>a</b>", "textOriginal": "a"}}}},
            {"snippet": {"topLevelComment": {"snippet": {"textDisplay": "b", "textOriginal": "b"}}}}]}"#,
    ];
    for name in ["a.json", "unnamed"] {
        check(&Options::default(), &files.map(|content| (name, content, &["a", "b"][..])));
    }
    let maps = r#"{"type": "FeatureCollection", "features": [
        {"properties": {"five_star_rating_published": 5, "location": {"name": "The Old Tea House"}}},
        {"properties": {"review_text_published": "The tea was cold", "location": {"name": "Bar by the sea"}}}]}"#;
    let business = r#"{"reviews": [{"starRating": "FIVE", "reviewReply": {"comment": "Thank you so much"}},
        {"starRating": "TWO", "comment": "Slow"}]}"#;
    let studio =
        r#"[{"id": 1, "annotations": [{"result": [{"value": {"choices": ["Bad"]}}]}], "data": {"text": "a"}}]"#;
    check(
        &Options::default(),
        &[("a.json", maps, &["", "The tea was cold"]), ("a.json", "[\n{\"text\":\n]", &["fatal 3"])],
    );
    check(&labelled(), &[("a.json", business, &["*5", "Slow*2"]), ("a.json", studio, &["a=Bad"])]);
    check(&column("data.text"), &[("a.json", studio, &["a"])]);
    check(&column("annotations.0.result.0.value.choices.0"), &[("a.json", studio, &["Bad"])]);
}

#[test]
fn a_list_that_is_left_out_is_named() {
    let content = r#"{"train": [{"text": "a"}, {"text": "b"}], "test": [{"text": "c"}]}"#;
    assert_eq!(notes("a.json", content, &Options::default()), [r#"list "train"; left out: list "test" (see --sheet)"#]);
    check(&Options { sheets: vec!["test".into()], ..Options::default() }, &[("a.json", content, &["c"])]);
}

#[test]
fn a_field_that_first_appears_far_down_is_read() {
    let content = "{\"text\":\"a\",\"stars\":1}\n".repeat(300) + r#"{"text":"b","label":"x","context":"c","n":7}"#;
    let last = read("a.jsonl", content, &labelled()).pop().unwrap().unwrap();
    assert_eq!((last.label.as_deref(), &last.context[..]), (Some("x"), &["c".to_owned()][..]));
    assert_eq!(last.cells, ["b", "", "x", "c", "7"]);
}

#[test]
fn a_huge_row_is_refused() {
    let message = first_error("a.txt", "a".repeat(17 << 20), &Options::default()).to_string();
    assert!(message.contains("line 1: the row is over 16 MB"), "{message}");
}
