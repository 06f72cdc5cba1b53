use undertone_data::Options;

use crate::{check, labelled, read};

#[test]
fn spans_count_code_points_and_select_their_terms() {
    let post = |start: usize, end: usize| {
        let aspect = serde_json::json!({"term": "phở", "start": start, "end": end, "label": "positive",
            "opinions": [{"start": 6, "end": 10}]});
        serde_json::json!({"text": "🍜 phở ngon", "aspects": [aspect]}).to_string()
    };
    check(
        &labelled(),
        &[
            ("a.jsonl", &post(2, 5), &["🍜 phở ngon[phở 2..5 positive]"]),
            ("a.jsonl", &post(3, 6), &["bad 1"]),
            ("a.jsonl", &post(2, 99), &["bad 1"]),
            ("a.jsonl", r#"{"text":"a","aspects":[]}"#, &["a"]),
            ("a.jsonl", r#"{"text":"a","aspects":["price"]}"#, &["fatal 0"]),
        ],
    );
    let row = read("a.jsonl", post(2, 5), &labelled()).remove(0).unwrap();
    assert_eq!(row.aspects.unwrap()[0].opinions.as_ref().unwrap().first(), Some(&(6..10)));
    check(
        &Options::default(),
        &[
            ("a.jsonl", r#"{"text":"a","aspects":["price"]}"#, &["a[price]"]),
            ("a.csv", "text,aspects\na,\"price, food\"\n", &["a[price][food]"]),
        ],
    );
}

#[test]
fn semeval_xml() {
    let xml = r#"<?xml version="1.0"?>
        <sentences>
        <sentence id="1"><text>Fish &amp; chips: soggy</text>
          <aspectTerms><aspectTerm term="chips" polarity="negative" from="7" to="12"/></aspectTerms>
          <aspectCategories><aspectCategory category="food" polarity="negative"/></aspectCategories>
        </sentence>
        <sentence id="2"><text>We left.</text></sentence>
        </sentences>"#;
    check(
        &labelled(),
        &[
            ("a.xml", xml, &["Fish & chips: soggy[chips 7..12 negative]", "We left."]),
            ("a", &xml.replace("aspectTerm ", "x "), &["Fish & chips: soggy[food negative]", "We left."]),
            ("a.xml", &format!("\n{}", xml.replace("\"7\"", "\"6\"")), &["bad 4", "We left."]),
            ("a.xml", &xml.replace("&amp;", "&"), &["fatal 3"]),
            ("a.xml", "<feed/>", &["fatal 0"]),
        ],
    );
}

#[test]
fn twitter_layouts() {
    let rows: &[&str] = &["Mia beat Léo[Mia 0..3 positive][Léo 9..12 negative]", "ô Al[Al 2..4 neutral]"];
    let tsv = "index\t#1 Label\t#2 ImageID\t#2 String\t#2 String\n\
        1\t2\t1.jpg\t$T$ beat Léo\tMia\n2\t0\t1.jpg\tMia beat $T$\tLéo\n3\t1\t2.jpg\tô $T$\tAl\n";
    check(
        &labelled(),
        &[
            ("a.raw", "$T$ beat Léo\nMia\n1\nMia beat $T$\nLéo\n-1\nô $T$\nAl\n0\n", rows),
            ("a.txt", "$T$ beat Léo\nMia\n1\n1.jpg\nMia beat $T$\nLéo\n-1\n1.jpg\nô $T$\nAl\n0\n2.jpg\n", rows),
            ("a.tsv", tsv, rows),
            ("a.txt", "ô $T$\nAl\n0\n$T$ won\n1\nô $T$\nAl\n0\n", &[rows[1], "fatal 4"]),
        ],
    );
    assert_eq!(read("a.tsv", tsv, &labelled())[1].as_ref().unwrap().cells, ["ô Al", "2.jpg"]);
}
