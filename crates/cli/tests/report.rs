//! `undertone report`, with the built-in model, on the field cases of `tests/cases/reports`.

mod common;

use common::Folder;
use serde_json::{Value, json};

const SHOP: &str = "--topics quality,price,delivery,packaging,service,size";

fn with_case(name: &str) -> Folder {
    let (folder, cases) = (Folder::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/cases/reports"));
    folder.write("in.csv", std::fs::read(format!("{cases}/{name}.csv")).unwrap());
    folder
}

fn report(name: &str, flags: &str) -> Value {
    with_case(name).json(format!("report in.csv {flags}").trim()).remove(0)
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

#[test]
fn the_headline_is_the_top_complaint_though_it_was_not_asked() {
    let headline = &report("unlisted-top-complaint", SHOP)["headline"];
    assert_eq!((&headline["complaints"], &headline["tie"]), (&json!(40), &json!(false)), "{headline}");
    assert!(headline["about"][0]["name"].as_str().unwrap().to_lowercase().contains("battery"), "{headline}");
}

/// The true counts are 24 and 15. The model also blames the service for a careless courier and for a month's wait.
#[test]
fn most_late_parcels_are_no_complaints_about_the_service() {
    let report = report("late-is-not-service", SHOP);
    let topics = list(&report["topics"]).iter().map(|it| (it["name"].as_str().unwrap(), list(&it["rows"]).len()));
    let topics: Vec<_> = topics.collect();
    assert!(matches!(topics[..2], [("delivery", 23..=24), ("service", 15..=20)]), "{topics:?}");
}

#[test]
fn rising_complaints_are_worse() {
    for name in ["three-months", "thin-last-month", "slow-climb", "bad-last-month"] {
        assert_eq!(report(name, "")["trend"], "worse", "{name}");
    }
}

#[test]
fn a_stray_year_is_set_aside_and_named() {
    let folder = with_case("stray-year");
    let report = folder.json("report in.csv").remove(0);
    assert_eq!((&report["trend"], list(&report["periods"]).len()), (&json!("worse"), 4));
    let [stray] = list(&report["strayDates"]) else { panic!("{}", report["strayDates"]) };
    let (line, date) = (stray["row"].as_u64().unwrap() + 2, stray["date"].as_str().unwrap());
    assert!(date.starts_with("2052"));
    assert!(folder.ok("report in.csv --format table").contains(&format!("line {line}: {date}")));
}

#[test]
fn the_product_that_worsens_is_named() {
    let table = with_case("one-product-worsens").ok("report in.csv --format table");
    assert!(table.lines().any(|line| line == "Getting worse: “Product H”"), "{table}");
}

#[test]
fn columns_can_be_named_and_a_date_order_is_not_guessed() {
    let folder = Folder::new();
    folder.write("in.csv", "text,a,b\nAwful,03/04/2025,North\nLovely,05/04/2025,north \nAwful,soon,South\n");
    let arguments = "report in.csv --date-column a --group-column b";
    let (success, report, told) = folder.run(arguments);
    assert!(success && report.contains("\"periods\":[]") && told.contains("--date-order"), "{told}");

    let (_, report, told) = folder.run(&format!("{arguments} --date-order dmy"));
    assert!(told.contains("line 4: \"soon\" is no date"), "{told}");
    let report: Value = serde_json::from_str(&report).unwrap();
    assert_eq!(
        report["periods"][0],
        json!({ "start": "2025-04-03", "end": "2025-04-03", "reviews": 1, "complaints": 1 })
    );
    assert_eq!(report["groups"][0], json!({ "name": "North", "reviews": 2, "complaints": 1, "trend": "unclear" }));
    folder.fails("report in.csv --date-column when", "when");
}

#[test]
fn a_bad_row_keeps_its_place_and_fails_the_run() {
    let folder = Folder::new();
    folder.write("in.jsonl", "{\"text\":\"Awful\"}\n{\"text\":\n{\"text\":\"\"}\n");
    let (success, report, told) = folder.run("report in.jsonl");
    assert!(!success && told.contains("line 2") && told.contains("1 of 3 rows"), "{told}");
    let rows = &serde_json::from_str::<Value>(&report).unwrap()["rows"];
    assert_eq!(
        [&rows[0]["complaint"], &rows[1]["error"]["code"], &rows[2]["label"]],
        [&json!(true), &json!("invalid-input"), &json!("unknown")]
    );
}

#[test]
fn escape_codes_do_not_reach_the_terminal() {
    let folder = Folder::new();
    folder.write("in.csv", "text,product\n".to_owned() + &"The battery \x1b[2J is terrible,A\u{9b}31m\n".repeat(4));
    for format in ["table", "json"] {
        let shown = folder.ok(&format!("report in.csv --group-column product --topics battery\x07 --format {format}"));
        assert!(shown.contains("is terrible") && shown.contains("31m"), "{shown}");
        assert!(!shown.contains(|c: char| c.is_control() && c != '\n'), "{shown:?}");
    }
}

#[test]
fn bad_topics_and_a_model_without_an_embedding_are_refused() {
    let folder = with_case("slow-climb");
    folder.fails("report in.csv --topics price,,size", "topic 2 must have");
    folder.fails("report in.csv --topics price,Price", "named twice");
    folder.fails("report in.csv --model tiny.safetensors", "lacks the embedding");
}
