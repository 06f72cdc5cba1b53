//! Sets stray dates aside, and cuts the rest into periods of a length that suits them.

use chrono::{Datelike, Days, Months};
use serde::{Deserialize, Serialize};

use crate::ranking::ranked;
use crate::trend::Count;
use crate::{Date, Period, StrayDate};

/// At most one date in this many, at each end, can be a stray.
const STRAY_SHARE: usize = 20;
/// A gap must be longer than this, and than the span of the bulk of the dates, to make strays of those beyond it.
const STRAY_GAP_DAYS: i64 = 45;
/// Beyond this many periods, those without reviews are not listed.
const MOST_FILLED_PERIODS: usize = 600;

/// The length of a period.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum Grain {
    /// One day.
    Day,
    /// Monday to Sunday.
    Week,
    /// A month of the calendar.
    Month,
}

impl Grain {
    /// A finer grain is taken for a short span, or for a longer one where its periods would be well filled.
    fn suiting(dates: &[Dated]) -> Option<Self> {
        let days = days_between(dates.first()?, dates.last()?) as usize + 1;
        Some(match days {
            2.. if dates.iter().all(|it| it.date.day() == 1) => Self::Month,
            ..=14 => Self::Day,
            15..=31 if dates.len() >= 5 * days => Self::Day,
            15..=58 => Self::Week,
            59..=182 if dates.len() >= 6 * days => Self::Week,
            _ => Self::Month,
        })
    }

    fn start_of(self, date: Date) -> Date {
        let days_in = match self {
            Self::Day => 0,
            Self::Week => date.weekday().num_days_from_monday(),
            Self::Month => date.day0(),
        };
        date.checked_sub_days(Days::new(days_in.into())).unwrap_or(date)
    }

    fn after(self, start: Date) -> Option<Date> {
        match self {
            Self::Day => start.succ_opt(),
            Self::Week => start.checked_add_days(Days::new(7)),
            Self::Month => start.checked_add_months(Months::new(1)),
        }
    }
}

/// A row with a date.
#[derive(Clone, Copy)]
pub(crate) struct Dated {
    pub row: usize,
    pub date: Date,
}

fn days_between(from: &Dated, to: &Dated) -> i64 {
    (to.date - from.date).num_days()
}

/// The dated reviews in their periods.
pub(crate) struct Timeline {
    pub grain: Option<Grain>,
    /// Oldest first, each with the first day of its period as its date.
    pub reviews: Vec<Dated>,
    pub strays: Vec<StrayDate>,
}

impl Timeline {
    pub fn new(dates: Vec<Dated>) -> Self {
        let dates = ranked(dates, |it| -it.date.num_days_from_ce() as f32);
        let kept = without_strays(&dates);
        let strays = dates[..kept.start].iter().chain(&dates[kept.end..]);
        let strays = strays.map(|it| StrayDate { row: it.row, date: it.date.to_string() }).collect();
        let grain = Grain::suiting(&dates[kept.clone()]);
        let in_period = |it: &Dated| Some(Dated { date: grain?.start_of(it.date), ..*it });
        Self { grain, reviews: dates[kept].iter().filter_map(in_period).collect(), strays }
    }

    /// Every period from the first to the last.
    pub fn periods(&self, complains: &[bool]) -> Vec<Period> {
        let counts = count(&self.reviews, complains);
        let (Some(grain), Some(first), Some(last)) = (self.grain, counts.first(), counts.last()) else {
            return Vec::new();
        };
        let starts = std::iter::successors(Some(first.start), |&start| grain.after(start));
        let starts = starts.take_while(|&start| start <= last.start);
        let period = |it: &Count| Period {
            start: it.start.to_string(),
            end: grain.after(it.start).and_then(|next| next.pred_opt()).unwrap_or(Date::MAX).to_string(),
            reviews: it.reviews,
            complaints: it.hits,
        };
        if starts.clone().nth(MOST_FILLED_PERIODS).is_some() {
            return counts.iter().map(period).collect();
        }
        let mut counts = counts.iter().peekable();
        let filled = |start| {
            let empty = Count { start, reviews: 0, hits: 0 };
            period(counts.next_if(|it| it.start == start).unwrap_or(&empty))
        };
        starts.map(filled).collect()
    }
}

/// For each period of some of a timeline's reviews: how many there are, and how many of their rows are `hits`.
pub(crate) fn count(reviews: &[Dated], hits: &[bool]) -> Vec<Count> {
    let count = |period: &[Dated]| Count {
        start: period[0].date,
        reviews: period.len(),
        hits: period.iter().filter(|it| hits[it.row]).count(),
    };
    reviews.chunk_by(|a, b| a.date == b.date).map(count).collect()
}

/// Walks out from the bulk of the sorted dates, each way, up to the first long gap.
fn without_strays(dates: &[Dated]) -> std::ops::Range<usize> {
    if dates.len() < 5 {
        return 0..dates.len();
    }
    let edge = dates.len().div_ceil(STRAY_SHARE);
    let (first, last) = (edge, dates.len() - 1 - edge);
    let longest = days_between(&dates[first], &dates[last]).max(STRAY_GAP_DAYS);
    let follows_gap = |&at: &usize| days_between(&dates[at - 1], &dates[at]) > longest;
    (1..=first).rfind(follows_gap).unwrap_or(0)..(last + 1..dates.len()).find(follows_gap).unwrap_or(dates.len())
}
