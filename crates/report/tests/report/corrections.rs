//! Marks, and what is learned from them.

use fastrand::Rng;
use undertone::{Gist, Result, Taught, Tone};
use undertone_report::{Findings, Lesson, Report, Review, Row, topics_to_ask};

use crate::made_up::{clause, mentioning, saying};

/// Forty complaints about each of three matters. The model puts those about 0 under the topic, and wrongly those about 1.
fn file(seed: u64) -> Vec<Result<Review>> {
    let mut rng = Rng::with_seed(seed);
    let review = |row: usize| {
        let said = clause(row % 3, &format!("matter {} is wrong again", row % 3), &mut rng);
        let complaints = vec![[0.9, 0.6, 0.05][row % 3]];
        let gist =
            Gist { key: seed * 1000 + row as u64, meaning: said.meaning.clone(), tones: [0.9, 0.05, 0.05], complaints };
        let mut review = saying(vec![said]);
        review.finding.gist = Some(gist);
        Ok(if row % 3 < 2 { mentioning(review, 0, Tone::Negative, "wrong") } else { review })
    };
    (0..120).map(review).collect()
}

fn topics() -> [String; 1] {
    ["Service".into()]
}

fn learn(rows: &[Result<Review>], lessons: &[Lesson]) -> Taught {
    let taught = Findings { rows, topics: &topics() }.learn(&Taught::default(), lessons);
    Taught::open(&taught.to_bytes().unwrap()).unwrap()
}

fn report(rows: &[Result<Review>], taught: &Taught) -> Report {
    Report::taught(rows, &topics(), Some(taught)).unwrap()
}

fn mark(row: usize, complains: bool) -> Lesson {
    Lesson::Topic { row, topic: "service".into(), complains, volunteered: false }
}

#[test]
fn the_rows_that_are_offered_teach_the_rest_and_the_next_file() {
    let (rows, mut lessons) = (file(1), Vec::new());
    for _ in 0..12 {
        let row =
            Findings { rows: &rows, topics: &topics() }.most_telling(&learn(&rows, &lessons), Some("service")).unwrap();
        assert!(!lessons.contains(&mark(row, row.is_multiple_of(3))));
        lessons.push(mark(row, row.is_multiple_of(3)));
    }
    let taught = learn(&rows, &lessons);
    for rows in [rows, file(2)] {
        assert_eq!(report(&rows, &taught).topics[0].complaints.rows, (0..120).step_by(3).collect::<Vec<_>>());
    }
    assert_eq!(topics_to_ask(&["price".into()], &taught), ["price", "Service"]);
    assert_eq!(topics_to_ask(&["SERVICE".into()], &taught), ["SERVICE"]);
}

#[test]
fn a_marked_row_keeps_its_last_mark_whatever_the_others_say() {
    let (rows, mut rng) = (file(1), Rng::with_seed(3));
    for _ in 0..20 {
        let marks: Vec<_> = (0..rng.usize(1..60)).map(|_| (rng.usize(..120), rng.bool())).collect();
        let lessons: Vec<_> = marks.iter().map(|&(row, complains)| mark(row, complains)).collect();
        let found = &report(&rows, &learn(&rows, &lessons)).topics[0].complaints.rows;
        for (row, complains) in marks.into_iter().collect::<std::collections::BTreeMap<_, _>>() {
            assert_eq!(found.contains(&row), complains);
        }
    }
}

#[test]
fn a_row_that_is_marked_positive_leaves_every_count_of_complaints() {
    let rows = file(1);
    let report = report(&rows, &learn(&rows, &[Lesson::Sentiment { row: 0, tone: Tone::Positive, volunteered: true }]));
    assert!(matches!(&report.rows[0], Row::Judged(row) if row.label == "positive" && !row.complaint));
    assert_eq!((report.complaints, report.topics[0].complaints.rows.len()), (119, 79));
    assert!(!report.themes.is_empty() && report.themes.iter().all(|theme| !theme.rows.contains(&0)));
}
