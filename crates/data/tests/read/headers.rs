use undertone_data::Options;

use crate::{check, column, document};

const ROWS: &[&str] = &["It broke at once", "I love this mug"];

#[test]
fn no_header_is_judged_and_no_row_is_taken_for_one() {
    let data = "2025-01-02,Mug,It broke at once\n2025-01-03,Lamp,I love this mug\n";
    let tops = [
        "",
        "When,What,Your thoughts\n",
        "Our survey,by Ann\nWhen,What,Your thoughts\n",
        "Our survey,Exported,2025-03-01\nWhen,What,Your thoughts\n",
        "Comments,March,\n\nDate,Product,Review\n",
        "Date,Product,Please tell us what you thought of it.\n",
        "StartDate,Q1,Q2\nStart Date,Which one?,Why?\n",
        "Date,Which one?,Why?\n,Response,Open-Ended Response\n",
        "Date,Tell us about it,\n,Item,Thoughts\n",
        "Date,Product,Review\n---,---,---\n",
        "date,product,review\n日期,商品,评论\n",
    ];
    let files = tops.map(|top| format!("{top}{data}"));
    check(&Options::default(), &files.each_ref().map(|content| ("a.csv", content.as_str(), ROWS)));
    assert_eq!(
        document("a.csv", &files[8]).columns,
        ["Date", "Tell us about it - Item", "Tell us about it - Thoughts"]
    );
    for flag in ["Q2", "why?", "3"] {
        check(&column(flag), &[("a.csv", &files[6], ROWS)]);
    }
    check(
        &Options::default(),
        &[
            (
                "a.csv",
                "When, Which one?, Why?\n2025-01-02, Blue Mug, It broke at once\n2025-01-03, Desk Lamp, I love this mug\n",
                ROWS,
            ),
            ("a.csv", "When,Which one?,Why?\n", &[]),
            ("a.csv", "Ann,It broke at once.\nBob,I love this mug\n", &["It broke at once.", ROWS[1]]),
            ("a.csv", "date,stars,review\nunknown,n/a,It broke at once\n2025-01-03,5,I love this mug\n", ROWS),
            ("a.csv", "date,review,\n,It broke at once,\n2025-01-03,I love this mug,\n", ROWS),
            ("a.csv", "1,It broke at once,,,\n2,I love this mug,4,5,6\n3,Fine,4,5,6\n", &[ROWS[0], ROWS[1], "Fine"]),
        ],
    );
}

#[test]
fn a_flag_names_the_header() {
    let content = "Ann,Broke at once\nBob,I love this mug\n";
    let header = |line| Options { header: Some(line), ..column("2") };
    check(&header(0), &[("a.csv", content, &["Broke at once", ROWS[1]])]);
    check(&header(1), &[("a.csv", content, &ROWS[1..])]);
    check(&header(9), &[("a.csv", content, &["fatal 0"])]);
}
