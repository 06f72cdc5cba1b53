//! Findings that need no model.

use fastrand::Rng;
use undertone::{Clause, Excerpt, Finding, Meaning, Mention, Tone};
use undertone_report::{Date, Report, Review};

const WIDTH: usize = 96;

pub fn review(tone: Tone) -> Review {
    let label = format!("{tone:?}").to_lowercase();
    let (mentions, clauses, legibility, gist) = Default::default();
    let finding = Finding { label, score: Some(0.0), tone, mentions, clauses, legibility, gist };
    Review { finding, date: None, group: None }
}

pub fn day(year: i32, month: u32, day: u32) -> Option<Date> {
    Date::from_ymd_opt(year, month, day)
}

pub fn dated(date: Option<Date>, complains: bool) -> Review {
    Review { date, ..review(if complains { Tone::Negative } else { Tone::Positive }) }
}

/// The complaints and the reviews of each month, from January 2025 on.
pub fn months(counts: &[(usize, usize)]) -> Vec<Review> {
    let month = |(month, &(complaints, reviews)): (u32, &(usize, usize))| {
        (0..reviews).map(move |index| dated(day(2025, month, 1), index < complaints))
    };
    (1..).zip(counts).flat_map(month).collect()
}

fn excerpt(text: &str) -> Excerpt {
    Excerpt { text: text.into(), offsets: Some(0..text.chars().count()) }
}

/// A complaint whose embedding lies near those of the same `matter`, which is below 96.
pub fn clause(matter: usize, text: &str, rng: &mut Rng) -> Clause {
    let vector: Vec<_> = (0..WIDTH).map(|at| f32::from(at == matter) + 0.2 * (rng.f32() - 0.5)).collect();
    Clause {
        excerpt: excerpt(text),
        tone: Tone::Negative,
        strength: 0.9,
        vagueness: -0.2,
        meaning: Meaning::new(&vector),
    }
}

/// A negative review with these clauses.
pub fn saying(clauses: Vec<Clause>) -> Review {
    let mut review = review(Tone::Negative);
    review.finding.clauses = clauses;
    review
}

pub fn mentioning(mut review: Review, topic: usize, tone: Tone, text: &str) -> Review {
    review.finding.mentions.push(Mention { topic, tone, strength: 0.9, clause: Some(excerpt(text)) });
    review
}

pub fn report_with(reviews: Vec<Review>, topics: &[&str]) -> Report {
    let topics: Vec<_> = topics.iter().map(|&topic| topic.into()).collect();
    Report::new(&reviews.into_iter().map(Ok).collect::<Vec<_>>(), &topics).unwrap()
}

pub fn report(reviews: Vec<Review>) -> Report {
    report_with(reviews, &[])
}
