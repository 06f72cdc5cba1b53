//! Tells a change in a share of reviews from noise.

use serde::{Deserialize, Serialize};

use crate::Date;
use crate::chance::{Change, drift, step};

/// How often a level share may seem to drift over all periods, and to step in each of the two recent stretches.
const DRIFT_ALARMS: f64 = 0.04;
const STEP_ALARMS: f64 = 0.01;
/// A recent stretch has at least this many reviews, so that a thin last period is read with those before it.
const SHORTEST_STRETCH: usize = 10;
/// The reviews outside the fullest period that it takes to look for a change, and to say that there is none.
const ENOUGH_TO_TEST: usize = 5;
const ENOUGH_FOR_STEADY: usize = 25;
/// A theme is new if the older half of the reviews holds at most one in this many of its rows.
const NEW_SHARE: usize = 20;

/// Where a share of reviews is going.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum Trend {
    /// More complaints, or less praise.
    Worse,
    /// Fewer complaints, or more praise.
    Better,
    /// No change beyond chance.
    Steady,
    /// Too little to tell.
    #[default]
    Unclear,
}

/// The reviews of a period that has some, and those of them that are being counted.
pub(crate) struct Count {
    pub start: Date,
    pub reviews: usize,
    pub hits: usize,
}

impl Trend {
    /// The trend of complaints with these counts, oldest first. `judged` is how many trends are shown side by side:
    /// they share one allowance of false alarms (Bonferroni), since a reader scans them all for a bad one.
    pub(crate) fn of(counts: &[Count], judged: usize) -> Self {
        if !can_be_judged(counts) {
            return Self::Unclear;
        }
        let latest = recent_step(counts, 16);
        let tests = [(latest, STEP_ALARMS), (recent_step(counts, 4), STEP_ALARMS), (drift(counts), DRIFT_ALARMS)];
        let is_clear = |(change, alarms): &(Change, f64)| change.chance * (judged as f64) < *alarms;
        let clearest = tests.into_iter().filter(is_clear).min_by(|a, b| a.0.chance.total_cmp(&b.0.chance));
        match clearest {
            Some((change, _)) if change.rising || (latest.rising && is_clear(&tests[0])) => Self::Worse,
            // An old improvement is no good news while the latest reviews are worse than those before them.
            Some(_) if latest.rising => Self::Unclear,
            Some(_) => Self::Better,
            None if outside_fullest_period(counts) >= ENOUGH_FOR_STEADY => Self::Steady,
            None => Self::Unclear,
        }
    }

    /// The trend of praise whose counts, as complaints, would have this one.
    pub(crate) fn reversed(self) -> Self {
        match self {
            Self::Worse => Self::Better,
            Self::Better => Self::Worse,
            other => other,
        }
    }
}

/// Whether there are enough reviews to look for a change.
pub(crate) fn can_be_judged(counts: &[Count]) -> bool {
    outside_fullest_period(counts) >= ENOUGH_TO_TEST
}

/// Whether the periods of the older half of the reviews hardly have a hit. The first period always counts among them.
pub(crate) fn began_late(counts: &[Count]) -> bool {
    let hits = |counts: &[Count]| counts.iter().map(|it| it.hits).sum::<usize>();
    let older = start_of_last(counts, reviews(counts) / 2).max(1).min(counts.len());
    NEW_SHARE * hits(&counts[..older]) <= hits(counts)
}

fn reviews(counts: &[Count]) -> usize {
    counts.iter().map(|it| it.reviews).sum()
}

fn outside_fullest_period(counts: &[Count]) -> usize {
    reviews(counts) - counts.iter().map(|it| it.reviews).max().unwrap_or(0)
}

/// The first of the fewest last periods that hold this many reviews.
fn start_of_last(counts: &[Count], reviews: usize) -> usize {
    let mut held = 0;
    let is_enough = |count: &Count| {
        held += count.reviews;
        held >= reviews
    };
    counts.iter().rposition(is_enough).unwrap_or(0)
}

/// Sets the last periods, with at least one review in `share`, against all before them.
fn recent_step(counts: &[Count], share: usize) -> Change {
    let (earlier, later) = counts.split_at(start_of_last(counts, SHORTEST_STRETCH.max(reviews(counts) / share)));
    step(earlier, later)
}
