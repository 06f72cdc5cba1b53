//! The files in `tests/cases/files`, as the command streams them and as the page holds them.

use undertone_data::{Cause, Options};

use crate::{case, document, notes, read, show};

/// A file, its rows, and the names of its title, text, date and group.
const CASES: [(&str, usize, [&str; 4]); 19] = [
    ("replies-en.xlsx", 10, ["", "Customer review", "Date", "Product"]),
    ("replies-vi.xlsx", 20, ["", "Nội dung đánh giá", "Ngày đánh giá", "Tên sản phẩm"]),
    ("play-store.csv", 20, ["", "content", "at", ""]),
    ("title-and-body.csv", 8, ["title", "body", "review_date", "product_handle"]),
    ("survey-two-headers.csv", 12, ["", "What could we do better?", "Start Date", "Which product did you buy?"]),
    (
        "survey-three-headers.csv",
        12,
        ["", "What was bad or disappointing about your order?", "StartDate", "Which product did you buy?"],
    ),
    ("no-header.csv", 10, ["", "", "", ""]),
    ("title-of-two-cells.xlsx", 10, ["", "What did you think?", "Date", "Product"]),
    ("stray-quotes.tsv", 4, ["", "text", "", ""]),
    ("quotes-in-a-quoted-cell.csv", 10, ["", "review", "date", ""]),
    ("backslash-quotes.csv", 10, ["", "review", "date", ""]),
    ("utf-16.csv", 12, ["", "Review", "Date", "Product"]),
    ("wrapped.json", 3, ["", "text", "", ""]),
    ("catalogue-sheet.xlsx", 40, ["", "Review", "Date", "Product"]),
    ("hidden-sheet.xlsx", 10, ["", "Review", "Date", "Product"]),
    ("chart-sheet.xlsx", 2, ["", "review", "", ""]),
    ("times.xlsx", 100, ["", "Review", "Date", ""]),
    ("cell-kinds.xlsx", 12, ["", "Review", "When", "Product"]),
    ("far-cell.xlsx", 2, ["", "review", "", ""]),
];

#[test]
fn the_page_and_the_command_agree_on_the_right_rows_and_columns() {
    let mut failed = Vec::new();
    for (name, count, expected) in CASES {
        let document = document(name, case(name));
        let proposal = &document.proposal;
        let chosen = [proposal.titles.first().copied(), Some(proposal.text), proposal.date, proposal.group];
        let names = chosen.map(|column| column.map_or("", |i| document.columns[i].as_str()));
        if (document.records.len(), names, document.faults.len()) != (count, expected, 0) {
            failed.push(format!("{name}: {} rows of {names:?}, {:?}", document.records.len(), document.faults));
        }
        let held = document.records.iter().map(|record| chosen.map(|column| column.map_or("", |i| record.text(i))));
        let rows: Vec<_> = read(name, case(name), &Options::default()).into_iter().map(Result::unwrap).collect();
        let streamed = rows.iter().map(|row| {
            [row.title.as_deref(), Some(&row.text), row.date.as_deref(), row.group.as_deref()]
                .map(Option::unwrap_or_default)
        });
        if !streamed.eq(held) {
            failed.push(format!("{name}: the rows differ"));
        }
    }
    assert!(failed.is_empty(), "{}", failed.join("\n"));
}

#[test]
fn every_text_is_whole() {
    let texts = |name| read(name, case(name), &Options::default()).iter().map(show).collect::<Vec<_>>();
    for name in ["quotes-in-a-quoted-cell.csv", "backslash-quotes.csv"] {
        assert_eq!(texts(name)[4], "Great quality, I love it. The \"best\" they said.", "{name}");
    }
    assert_eq!(texts("no-header.csv")[0], "Terrible quality, it broke after one day. Order 0.");
    assert_eq!(texts("stray-quotes.tsv"), ["\"Great soup", "awful room", "the screen is 15\"", "lovely"]);
    assert_eq!(
        texts("stray-quotes.csv"),
        ["Good mug", "bad 3", "Awful", "Terrible lamp", "Too small at 12\"", "Lovely lamp"]
    );

    let held = document("a.csv", case("stray-quotes.csv"));
    let faults: Vec<_> = held.faults.iter().map(|(error, count)| (error.cause(), error.line(), *count)).collect();
    assert_eq!((held.records.len(), faults), (6, vec![(Cause::Quotes, Some(3), 1)]));
}

#[test]
fn the_reader_says_what_it_took_and_what_it_left_out() {
    let cases = [
        ("three-sheets.xlsx", r#"sheet "Jan"; text from "review"; left out: sheet "Feb", "Mar" (see --sheet)"#),
        ("title-of-two-cells.xlsx", r#"sheet "Sheet"; header in row 3; text from "What did you think?""#),
        ("title-and-body.csv", r#"title from "title"; text from "body""#),
        ("no-header.csv", r#"no header, rows from line 1; text from "column2""#),
        ("survey-two-headers.csv", r#"header in lines 1 to 2; text from "What could we do better?""#),
    ];
    for (name, note) in cases {
        assert_eq!(notes(name, case(name), &Options::default()), [note]);
    }
    assert!(notes("a.txt", "Good\n", &Options::default()).is_empty());
}
