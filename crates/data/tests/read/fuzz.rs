//! Damaged files give rows or errors, and never a panic or a span outside its text. `FUZZ_SECONDS` lengthens the run.

use std::time::{Duration, Instant};

use fastrand::Rng;
use undertone_data::write::Added;
use undertone_data::{Document, Options, dates};

use crate::read;

const FILES: [(&str, &str); 11] = [
    (
        "a.json",
        r#"{"ok":1,"data":{"items":[{"title":"T","body":"a b c","at":"3/4/25 2:05 PM"},{"body":"d","user":{"n":1}}]}}"#,
    ),
    ("a.csv", "At,Q1,Q2\nAt,Why?,How?\n\"{\"\"ImportId\"\":1}\",,\n2025年3月1日,\"a \\\"b\\\" c\",it was all fine\n"),
    ("a.csv", "date,text,food,price\n31 thg 3 2024,\"open,pos,\n2024-03-01T10:00:00-08:00,12\",,neg\n"),
    (
        "a.csv",
        "Report\n\nid,Review,Rating,aspects\n1,\"Good, \"\"very\"\"\nmore\",4 stars,\"price,size\"\n2,差,1/5,[]\n",
    ),
    ("a.csv", "sep=;\r\n评论;标签\r\n很好;pos\r\nchậm;neg\r\n"),
    ("a.tsv", "the tea was \"good\tpos\nthe room was bad\tneg\nthe soup was bad\tneg\n"),
    ("a.txt", "one post\n\nanother, with a comma\n"),
    ("a.txt", "the $T$ was né good\ntea\n1\n7.jpg\nthe tea was né $T$\ngood\n-1\n7.jpg\n"),
    ("a.tsv", "index\t#1 Label\t#2 ImageID\t#3 String\t#3 String\n1\t2\t7.jpg\t$T$ is 好\tMia\n"),
    (
        "a.jsonl",
        r#"{"text":"Phở ngon","stars":5,"context":["a"],"aspects":[{"term":"Phở","start":0,"end":3,"label":"positive","opinions":[{"start":4,"end":8}]}]}
{"text":"bad","label":0,"image":"a.png","authorHistory":["x"],"aspects":["price"]}"#,
    ),
    (
        "a.xml",
        r#"<sentences><sentence><text>Café &amp; tea</text><aspectTerms><aspectTerm term="tea" polarity="neutral" from="7" to="10"/></aspectTerms>
<aspectCategories><aspectCategory category="food" polarity="positive"/></aspectCategories></sentence></sentences>"#,
    ),
];

const PARTS: [&str; 20] = [
    "\"",
    ",",
    ";",
    "\t",
    "\n",
    "\r",
    "\0",
    "\u{feff}",
    "$T$",
    "{",
    "[",
    "null",
    "-1",
    "0",
    "99999999999999999999",
    "1e99",
    "é",
    "😀",
    "\\ud800",
    "text",
];

fn damaged(rng: &mut Rng) -> (&'static str, Vec<u8>) {
    let (name, text) = FILES[rng.usize(..FILES.len())];
    let mut bytes: Vec<u8> = match rng.usize(..10) {
        0 => "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect(),
        _ => text.into(),
    };
    for _ in 0..rng.usize(1..8) {
        let start = rng.usize(..=bytes.len());
        let end = (start + rng.usize(..3) * rng.usize(..12)).min(bytes.len());
        let other = FILES[rng.usize(..FILES.len())].1.as_bytes();
        let part = match rng.usize(..6) {
            0 => vec![rng.u8(..)],
            1 => bytes[start..end].repeat(rng.usize(..300)),
            2 => other[rng.usize(..other.len())..].into(),
            _ => PARTS[rng.usize(..PARTS.len())].into(),
        };
        bytes.splice(start..end, part);
    }
    (if rng.f32() < 0.2 { "unnamed" } else { name }, bytes)
}

#[test]
fn damaged_files_give_rows_or_errors() {
    let seconds = std::env::var("FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let (end, mut tried, mut failed) = (Instant::now() + Duration::from_secs(seconds), 0, Vec::new());
    while tried < 3000 || Instant::now() < end {
        let attempt = || {
            let rng = &mut Rng::with_seed(tried);
            let (name, bytes) = damaged(rng);
            let encoding = (rng.f32() < 0.1).then(|| "gb18030".into());
            let options = Options { labelled: rng.bool(), encoding, ..Options::default() };
            if let Ok(document) = Document::read(bytes.clone(), name, &Options::default()) {
                let column = document.column(0);
                assert_eq!(dates::read(&column, None).days.len(), column.len());
                document.to_csv(&Added { names: Vec::new(), rows: Vec::new(), of_record: Vec::new() }).unwrap();
            }
            for row in read(name, bytes, &options).into_iter().flatten().filter(|_| options.labelled) {
                for aspect in row.aspects.iter().flatten() {
                    let mut spans = aspect.span.iter().chain(aspect.opinions.iter().flatten());
                    assert!(
                        spans.all(|span| span.start <= span.end && span.end <= row.text.chars().count()),
                        "{row:?}"
                    );
                }
            }
        };
        failed.extend(std::panic::catch_unwind(attempt).is_err().then_some(tried));
        tried += 1;
    }
    eprintln!("{tried} files were read");
    assert!(failed.is_empty(), "these seeds fail: {failed:?}");
}
