//! Rows, topics, the headline and the limits.

use fastrand::Rng;
use serde_json::json;
use undertone::{Code, Error, Tone};
use undertone_report::{MAX_ROWS, Report, Review, check_limits, read_iso_date};

use crate::made_up::*;

fn complaining_of(topic: usize) -> Review {
    mentioning(review(Tone::Negative), topic, Tone::Negative, "too bad")
}

#[test]
fn no_rows_give_an_empty_report() {
    let price = json!({
        "name": "price", "rows": [], "quotes": [], "marks": [], "trend": "unclear", "new": false, "inPositive": 0,
        "byPeriod": [], "mentions": 0, "positiveRows": [], "neutralRows": [],
    });
    let expected = json!({
        "format": "undertone-report", "version": 1, "reviews": 0, "unread": 0, "complaints": 0, "inPositive": 0,
        "headline": null, "trend": "unclear", "themes": [], "other": [], "praise": [], "topics": [price], "labels": [],
        "groups": [], "grain": null, "periods": [], "undated": 0, "strayDates": [], "rows": [],
    });
    assert_eq!(serde_json::to_value(report_with(Vec::new(), &["price"])).unwrap(), expected);
}

#[test]
fn unread_and_failed_rows_keep_their_places_and_count_nowhere() {
    let mut unread = Review { date: day(2025, 1, 1), group: Some("Kettle".into()), ..review(Tone::Neutral) };
    (unread.finding.label, unread.finding.score) = ("unknown".into(), None);
    let rows = [Ok(unread), Err(Error::new(Code::TextTooLong, "too long")), Ok(review(Tone::Negative))];
    let report = Report::new(&rows, &[]).unwrap();
    assert_eq!((report.reviews, report.groups.len(), report.periods.len(), &report.other[..]), (1, 0, 0, &[2][..]));
    let expected = json!([
        { "label": "unknown", "score": null, "complaint": false, "date": "2025-01-01", "group": "Kettle" },
        { "error": { "code": "text-too-long", "message": "too long" } },
        { "label": "negative", "score": 0.0, "complaint": true },
    ]);
    assert_eq!(serde_json::to_value(report.rows).unwrap(), expected);
}

#[test]
fn topics_are_ranked_by_complaints_also_those_in_happy_reviews() {
    let praising = mentioning(review(Tone::Positive), 0, Tone::Positive, "cheap");
    let reviews = vec![praising.clone(), mentioning(praising, 1, Tone::Negative, "late"), complaining_of(1)];
    let report = report_with(reviews, &["price", "delivery"]);
    let topics: Vec<_> =
        report.topics.iter().map(|it| (it.complaints.name.as_str(), &it.complaints.rows[..], it.mentions)).collect();
    assert_eq!(topics, [("delivery", &[1, 2][..], 2), ("price", &[], 2)]);
    assert_eq!((report.complaints, report.in_positive, report.topics[0].complaints.in_positive), (2, 1, 1));
}

#[test]
fn the_headline_is_the_largest_of_themes_and_topics_and_a_tie_says_so() {
    let rng = &mut Rng::with_seed(1);
    let battery: Vec<_> = (0..4).map(|_| saying(vec![clause(0, "the battery dies", rng)])).collect();
    let headline = |reviews| serde_json::to_value(report_with(reviews, &["price"]).headline).unwrap();
    let beside = |count| headline([battery.clone(), vec![complaining_of(0); count]].concat());
    let theme = json!({ "kind": "theme", "name": "the battery dies" });
    let topic = json!({ "kind": "topic", "name": "price" });
    assert_eq!(beside(2), json!({ "about": [theme], "complaints": 4, "tie": false }));
    assert_eq!(beside(4), json!({ "about": [theme, topic], "complaints": 4, "tie": true }));
    assert_eq!(beside(5), json!({ "about": [topic], "complaints": 5, "tie": false }));
    let same_rows = battery.iter().map(|review| mentioning(review.clone(), 0, Tone::Negative, "dies"));
    assert_eq!(headline(same_rows.collect()), beside(2));
}

#[test]
fn what_is_past_a_limit_is_refused_by_name() {
    let many: Vec<_> = (0..257).map(|index| index.to_string()).collect();
    let cases: [(usize, &[String], &str); 5] = [
        (MAX_ROWS + 1, &[], "at most 500000 rows"),
        (1, &many, "257 topics"),
        (1, &["price".into(), " ".into()], "topic 2 must have"),
        (1, &["x".repeat(201)], "topic 1 must have 1 to 200"),
        (1, &["price".into(), "Price ".into()], "named twice"),
    ];
    for (rows, topics, cause) in cases {
        assert!(check_limits(rows, topics).unwrap_err().message.contains(cause), "{cause}");
    }
    assert_eq!(check_limits(MAX_ROWS, &many[..256]), Ok(()));
}

#[test]
fn an_iso_date_counts_as_it_is_written() {
    for text in ["2025-03-01", "2025-03", " 2025-03-01 08:00", "2025-03-01T23:59:59-08:00"] {
        assert_eq!(read_iso_date(text).ok(), day(2025, 3, 1), "{text}");
    }
    for text in ["", "2025", "2025-02-30", "03/01/2025", "25-03-01", "2025-3-1", "2025-03-01-01", "今天"] {
        assert_eq!(read_iso_date(text).map_err(|error| error.code), Err(Code::InvalidInput), "{text}");
    }
}
