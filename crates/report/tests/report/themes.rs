//! Grouping, names and quotes.

use fastrand::Rng;
use undertone::{Clause, Tone};
use undertone_report::Review;

use crate::made_up::*;

/// A clause of its matter's own word, and of three that any matter may have.
fn worded(matter: usize, rng: &mut Rng) -> Clause {
    let text = format!("matter{matter} w{} w{} w{}", rng.u8(..60), rng.u8(..60), rng.u8(..60));
    clause(matter, &text, rng)
}

/// So many reviews of each matter in turn.
fn planted(sizes: &[usize], rng: &mut Rng) -> Vec<Review> {
    let matters = sizes.iter().enumerate().flat_map(|(matter, &size)| vec![matter; size]);
    matters.map(|matter| saying(vec![worded(matter, rng)])).collect()
}

#[test]
fn the_data_decide_how_many_themes_there_are() {
    let rng = &mut Rng::with_seed(1);
    // The last has more clauses than themes are learned from.
    for sizes in [&[40][..], &[3, 2], &[60, 30, 10], &[48, 44, 40, 36, 32, 28, 24, 20, 16], &[3000, 1500, 200]] {
        let report = report(planted(sizes, rng));
        assert_eq!(report.themes.len(), sizes.len(), "{sizes:?}");
        let mut first = 0;
        for (matter, (theme, size)) in report.themes.iter().zip(sizes).enumerate() {
            let right = theme.rows.iter().filter(|row| (first..first + size).contains(row)).count();
            assert!(20 * right >= 19 * theme.rows.len().max(*size), "{sizes:?}: {right} of {}", theme.rows.len());
            assert!(theme.name.starts_with(&format!("matter{matter} ")), "{}", theme.name);
            first += size;
        }
    }
}

#[test]
fn the_same_findings_give_the_same_report() {
    for seed in 0..3 {
        let reviews = planted(&[1500 * seed as usize + 30, 200, 9], &mut Rng::with_seed(seed));
        assert_eq!(report(reviews.clone()), report(reviews));
    }
}

#[test]
fn a_review_may_be_in_several_themes_and_counts_once_in_each() {
    let rng = &mut Rng::with_seed(2);
    let mut reviews = planted(&[20, 10], rng);
    reviews.push(saying(vec![worded(0, rng), worded(1, rng), worded(0, rng)]));
    let rows: Vec<_> = report(reviews).themes.into_iter().map(|theme| theme.rows).collect();
    assert_eq!(rows, [(0..20).chain([30]).collect::<Vec<_>>(), (20..31).collect()]);
}

#[test]
fn unlike_vague_and_weak_clauses_are_left_in_other() {
    let rng = &mut Rng::with_seed(3);
    let mut reviews = planted(&[30, 20], rng);
    reviews.extend((10..13).map(|matter| saying(vec![clause(matter, &format!("odd{matter}"), rng)])));
    reviews.extend((0..15).map(|_| saying(vec![Clause { vagueness: 0.4, ..clause(2, "worst ever", rng) }])));
    reviews.extend((0..15).map(|_| saying(vec![Clause { strength: 0.3, ..clause(3, "I ordered two", rng) }])));
    let report = report(reviews);
    assert_eq!((report.themes.len(), report.other), (2, (50..83).collect()));
}

#[test]
fn praise_has_themes_of_its_own() {
    let rng = &mut Rng::with_seed(4);
    let mut reviews = planted(&[8], rng);
    for _ in 0..5 {
        reviews.push(review(Tone::Positive));
        let praise = Clause { tone: Tone::Positive, ..clause(0, "Lovely warm staff!", rng) };
        reviews.last_mut().unwrap().finding.clauses.push(praise);
    }
    let report = report(reviews);
    assert_eq!((report.praise[0].name.as_str(), &report.praise[0].rows), ("Lovely warm staff", &(8..13).collect()));
    assert_eq!((report.complaints, report.themes[0].rows.len()), (8, 8));
}

#[test]
fn a_name_is_a_short_phrase_without_its_link_or_marks() {
    let long = "one two three four five six seven eight nine ten eleven twelve";
    let cases = [
        ("but it keeps crashing!!! 😡", "it keeps crashing"),
        ("但是一直闪退，", "一直闪退"),
        ("nhưng giao hàng chậm.", "giao hàng chậm"),
        (long, &long[..48]),
        (&"x".repeat(500), &"x".repeat(80)),
    ];
    let rng = &mut Rng::with_seed(5);
    for (text, name) in cases {
        assert_eq!(report((0..4).map(|_| saying(vec![clause(0, text, rng)])).collect()).themes[0].name, name);
    }
}

#[test]
fn quotes_put_the_most_telling_first_and_skip_near_repeats_and_titles() {
    let rng = &mut Rng::with_seed(6);
    let mut titled = clause(0, "a title that would tell the most of them all", rng);
    titled.excerpt.offsets = None;
    let clauses = [
        Clause { strength: 0.5, ..clause(0, "charging seems to take rather long these days", rng) },
        clause(0, "the battery dies after an hour of use", rng),
        Clause { strength: 0.7, ..clause(0, "The battery dies after one hour of use!", rng) },
        titled,
    ];
    let report = report(clauses.into_iter().map(|clause| saying(vec![clause])).collect());
    assert_eq!(report.themes[0].rows, [0, 1, 2, 3]);
    assert_eq!(report.themes[0].quotes.iter().map(|quote| quote.row).collect::<Vec<_>>(), [1, 0]);
}
