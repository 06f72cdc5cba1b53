//! `teach` and `classify`, and `train` beside them, on the built-in model.

mod common;

use common::Folder;

fn tickets() -> Folder {
    let folder = Folder::new();
    folder.write("tickets.jsonl", include_str!("../../../tests/cases/tickets.jsonl"));
    folder.write(
        "new.csv",
        "text,label\nStill no card in the post,card\nOlvidé mi contraseña,password\nI love your app,praise\n",
    );
    folder
}

#[test]
fn taught_labels_serve_classify_eval_and_the_report() {
    let folder = tickets();
    assert!(folder.ok("teach tickets.jsonl -o kinds.taught").contains("Learned 4 labels from 20 examples"));
    let results = folder.json("classify new.csv --taught kinds.taught");
    assert_eq!(results.iter().map(|it| &it["label"]).collect::<Vec<_>>(), ["card", "password", "other"]);
    assert!(
        folder
            .ok("classify new.csv --taught kinds.taught --format csv")
            .contains("undertone_label,confidence,error,language")
    );
    assert_eq!(folder.json("eval new.csv --taught kinds.taught --json")[0]["accuracy"], 1.0);
    let report = &folder.json("report new.csv --taught kinds.taught")[0];
    assert_eq!((&report["rows"][1]["taught"], &report["rows"][1]["language"]), (&"password".into(), &"es".into()));
    assert!(report["topics"].as_array().unwrap().iter().any(|it| it["name"] == "card" && it["mentions"] == 1));

    folder.fails("classify new.csv --taught tickets.jsonl", "no file of taught labels");
    folder.fails("classify new.csv --taught kinds.taught --model tiny.safetensors", "not trained for classify");
    folder.fails("sentiment new.csv --model kinds.taught", "taught labels, not a model");
    folder.fails("teach tickets.jsonl -o tickets.jsonl", "is an input");
}

#[test]
fn training_on_a_few_rows_is_as_good_as_teaching_and_keeps_the_other_verbs() {
    let folder = tickets();
    let said = folder.ok("train tickets.jsonl -o mine.safetensors --learning-rate 0.01");
    assert!(
        said.contains("keeps from its base: aspects that it finds; aspects by name; embed and classify; sarcasm"),
        "{said}"
    );
    assert_eq!(folder.json("eval tickets.jsonl --model mine.safetensors --json")[0]["accuracy"], 1.0);
    folder.write("in.txt", "我想退款\nThe tea was awful\n");
    assert_eq!(folder.json("sentiment in.txt --model mine.safetensors --explain")[0]["label"], "refund");
    for verb in ["embed", "sarcasm"] {
        assert_eq!(folder.ok(&format!("{verb} in.txt --model mine.safetensors")), folder.ok(&format!("{verb} in.txt")));
    }
    assert_eq!(folder.json("aspects in.txt --model mine.safetensors")[1]["aspects"][0]["label"], "negative");
}

#[test]
fn a_model_that_is_no_better_than_the_majority_is_not_written() {
    let folder = Folder::new();
    let rows = (0..400).map(|row| format!("the tea {row},{}\n", if row % 4 == 0 { "a" } else { "b" }));
    folder.write("noise.csv", format!("text,label\n{}", rows.collect::<String>()));
    folder.fails("train noise.csv -o mine.safetensors --from tiny.safetensors --epochs 1", "no better than always");
    assert!(!folder.path("mine.safetensors").exists());
}
