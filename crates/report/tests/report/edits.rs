//! Editing, narrowing, saving and opening a report.

use fastrand::Rng;
use undertone::Tone;
use undertone_report::{Edit, NotOpened, Report, Review, Theme};

use crate::made_up::*;

const NAMES: [&str; 3] = ["always late", "too many ads", "it crashes"];

/// Rows 0 to 11 say the first, 12 to 19 the second, 20 to 25 the third, and row 26 the first two.
fn three_themes() -> Report {
    let rng = &mut Rng::with_seed(1);
    let matters = [12, 8, 6].into_iter().enumerate().flat_map(|(matter, size)| vec![vec![matter]; size]);
    let reviews = matters.chain([vec![0, 1]]).zip(0..).map(|(matters, row)| {
        let review = saying(matters.into_iter().map(|matter| clause(matter, NAMES[matter], rng)).collect());
        let review = if row == 0 { mentioning(review, 0, Tone::Positive, "cheap") } else { review };
        Review { date: day(2025, 1 + 2 * (row % 3), 1), group: (row % 2 == 0).then(|| "even".into()), ..review }
    });
    report_with(reviews.collect(), &["price"])
}

fn edited(edits: &[Edit]) -> Report {
    let mut report = three_themes();
    edits.iter().for_each(|edit| report.edit(edit));
    report.count(None);
    report
}

fn sizes(themes: &[Theme]) -> Vec<(&str, usize)> {
    themes.iter().map(|theme| (theme.name.as_str(), theme.rows.len())).collect()
}

fn rename(theme: &str, to: &str) -> Edit {
    Edit::Rename { theme: theme.into(), praise: false, to: to.into() }
}

#[test]
fn a_new_name_reaches_the_headline_and_a_taken_one_merges() {
    assert_eq!(edited(&[rename(NAMES[0], "Delivery")]).headline.unwrap().about[0].name, "Delivery");
    let merged = edited(&[rename(NAMES[0], NAMES[1])]);
    assert_eq!(sizes(&merged.themes), [(NAMES[1], 21), (NAMES[2], 6)]);
    assert_eq!((merged.themes[0].marks.len(), merged.themes[0].by_period.iter().sum()), (21, 21_usize));
}

#[test]
fn the_complaints_of_a_dropped_theme_still_count() {
    let report = edited(&[Edit::Drop { theme: NAMES[2].into(), praise: false }]);
    assert_eq!((report.themes.len(), report.complaints, report.other), (2, 27, (20..26).collect()));
}

#[test]
fn a_theme_becomes_a_topic_or_joins_the_one_of_its_name() {
    let make_topic = |theme: &str| Edit::MakeTopic { theme: theme.into() };
    let report = edited(&[make_topic(NAMES[1]), rename(NAMES[0], "Price"), make_topic("Price")]);
    let topics = report.topics.iter().map(|it| (it.complaints.name.as_str(), it.complaints.rows.len(), it.mentions));
    assert_eq!(topics.collect::<Vec<_>>(), [("price", 13, 13), (NAMES[1], 9, 9)]);
    assert_eq!((sizes(&report.themes), report.other.len()), (vec![(NAMES[2], 6)], 0));
}

#[test]
fn the_groups_add_up_to_the_whole() {
    let of_group = |name| {
        let mut report = three_themes();
        report.count(Some(name));
        report
    };
    let (whole, even, blank) = (three_themes(), of_group("even"), of_group(""));
    assert_eq!((even.reviews, blank.reviews, even.topics[0].mentions, blank.topics[0].mentions), (14, 13, 1, 0));
    assert!(even.themes.iter().flat_map(|theme| &theme.marks).all(|mark| mark.row % 2 == 0));
    for (at, theme) in whole.themes.iter().enumerate() {
        let added = even.themes[at].by_period.iter().zip(&blank.themes[at].by_period).map(|(a, b)| a + b);
        assert_eq!(added.collect::<Vec<_>>(), theme.by_period);
    }
    assert_eq!(whole.themes[0].by_period, [4, 0, 4, 0, 5]);
}

#[test]
fn a_saved_report_opens_whole() {
    let report = edited(&[rename(NAMES[0], NAMES[1])]);
    assert_eq!(Report::open(&serde_json::to_string(&report).unwrap()), Ok(report));
}

#[test]
fn a_damaged_or_newer_report_is_refused() {
    let json = serde_json::to_string(&three_themes()).unwrap();
    let cases = [
        (json.replace("\"version\":1", "\"version\":2"), NotOpened::Newer(2)),
        (json[..json.len() / 2].into(), NotOpened::Damaged),
        (json.replace("\"rows\":[0,", "\"rows\":[99,"), NotOpened::Damaged),
        (json.replace("\"row\":0,", "\"row\":99,"), NotOpened::Damaged),
        (json.replace("\"praise\"", "\"other name\""), NotOpened::Damaged),
    ];
    for (json, cause) in cases {
        assert_eq!(Report::open(&json), Err(cause));
    }
}
