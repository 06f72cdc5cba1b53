//! Periods, stray dates and trends.

use chrono::Days;
use fastrand::Rng;
use undertone_report::{Grain, Review, StrayDate, Trend};

use crate::made_up::*;

/// The complaints and the reviews of each month.
type Months<'a> = &'a [(usize, usize)];

#[test]
fn a_trend_follows_all_periods_and_heeds_the_latest() {
    let climb: Vec<_> = (1..=12).map(|month| (month / 2, 10)).collect();
    let cases: [(&str, Months, Trend); 12] = [
        ("three months", &[(3, 60), (18, 60), (27, 60)], Trend::Worse),
        ("their reverse", &[(27, 60), (18, 60), (3, 60)], Trend::Better),
        ("a slow climb", &climb, Trend::Worse),
        ("a thin good month after a rise", &[(6, 60), (36, 60), (0, 3)], Trend::Worse),
        ("a thin bad month after a fall", &[(36, 60), (6, 60), (3, 3)], Trend::Better),
        ("a thin bad month after level ones", &[(12, 60), (12, 60), (3, 3)], Trend::Steady),
        ("a bad last month", &[(18, 45), (18, 45), (18, 45), (2, 45), (2, 45), (27, 45)], Trend::Worse),
        ("a fall that has ended", &[(50, 60), (40, 60), (9, 60), (3, 60), (3, 60), (14, 30)], Trend::Unclear),
        ("level months", &[(12, 60), (14, 60), (11, 60)], Trend::Steady),
        ("no complaint at all", &[(0, 60), (0, 60)], Trend::Steady),
        ("a handful", &[(0, 4), (2, 4), (3, 4)], Trend::Unclear),
        ("one day", &[(30, 60)], Trend::Unclear),
    ];
    let wrong = cases.iter().map(|(name, counts, right)| (name, report(months(counts)).trend, right));
    assert_eq!(wrong.filter(|(_, found, right)| found != *right).collect::<Vec<_>>(), []);
}

#[test]
fn level_data_raises_a_false_alarm_at_most_one_time_in_ten() {
    const FILES: usize = 300;
    let mut rng = Rng::with_seed(1);
    let is_alarm = |trend| matches!(trend, Trend::Worse | Trend::Better);
    for (rows, days, share) in [(30, 10, 0.5), (120, 365, 0.3), (300, 90, 0.03), (600, 25, 0.2), (600, 1500, 0.9)] {
        let (mut overall, mut in_any_group) = (0, 0);
        for _ in 0..FILES {
            let review = |_| {
                // More reviews come late than early.
                let date = day(2025, 1, 1).map(|first| first + Days::new(rng.u64(..days).max(rng.u64(..days))));
                Review { group: Some(rng.u8(..10).to_string()), ..dated(date, rng.f32() < share) }
            };
            let report = report((0..rows).map(review).collect());
            overall += usize::from(is_alarm(report.trend));
            in_any_group += usize::from(report.groups.iter().any(|group| is_alarm(group.trend)));
        }
        assert!(overall.max(in_any_group) <= FILES / 10, "{rows} rows in {days} days: {overall}, {in_any_group}");
    }
}

#[test]
fn the_grain_suits_the_span_and_the_number_of_reviews() {
    let cases = [
        (10_u64, 20_u64, Grain::Day),
        (28, 280, Grain::Day),
        (28, 56, Grain::Week),
        (120, 1200, Grain::Week),
        (120, 240, Grain::Month),
        (700, 7000, Grain::Month),
    ];
    for (days, rows, grain) in cases {
        // The share of complaints climbs from none to a half.
        let review = |row| {
            let date = day(2025, 3, 2).map(|first| first + Days::new(row * days / rows));
            dated(date, 2 * row >= rows && row % 2 == 0)
        };
        let report = report((0..rows).map(review).collect());
        assert_eq!(report.grain, Some(grain), "{rows} rows in {days} days");
        assert_eq!(report.periods.iter().map(|it| it.reviews).sum::<usize>(), rows as usize);
        assert!(rows < 50 || report.trend == Trend::Worse, "{rows} rows in {days} days");
    }
}

#[test]
fn periods_come_oldest_first_with_the_empty_ones_and_weeks_start_on_monday() {
    let report = report(vec![dated(day(2025, 1, 19), true), dated(day(2025, 1, 1), false), dated(None, true)]);
    let periods: Vec<_> = report.periods.iter().map(|it| (it.start.as_str(), it.reviews, it.complaints)).collect();
    assert_eq!(periods, [("2024-12-30", 1, 0), ("2025-01-06", 0, 0), ("2025-01-13", 1, 1)]);
}

#[test]
fn stray_dates_are_set_aside_and_named() {
    let mut reviews = months(&[(4, 40), (4, 40), (20, 40), (20, 40)]);
    reviews.extend([dated(day(2052, 4, 1), false), dated(day(1970, 1, 1), true)]);
    let report = report(reviews);
    let stray = |row, date: &str| StrayDate { row, date: date.into() };
    assert_eq!(report.stray_dates, [stray(161, "1970-01-01"), stray(160, "2052-04-01")]);
    assert_eq!((report.trend, report.periods.len(), report.reviews), (Trend::Worse, 4, 162));
}

#[test]
fn ages_between_two_halves_of_a_file_are_not_filled() {
    let report = report((0..40).map(|row| dated(day(1 + 9000 * (row % 2), 1, 2), true)).collect());
    assert_eq!((report.periods.len(), report.stray_dates.len()), (2, 0));
}

#[test]
fn the_one_group_that_worsens_is_named() {
    let group = |name: char| {
        let counts = if name == 'H' { [(0, 5), (0, 5), (0, 5), (4, 5), (4, 5), (4, 5)] } else { [(1, 5); 6] };
        months(&counts).into_iter().map(move |review| Review { group: Some(name.into()), ..review })
    };
    let report = report(('A'..='J').flat_map(group).collect());
    let worse = report.groups.iter().filter(|it| it.trend == Trend::Worse);
    assert_eq!(worse.map(|it| (it.name.as_str(), it.reviews, it.complaints)).collect::<Vec<_>>(), [("H", 30, 12)]);
}

#[test]
fn themes_are_new_or_rising_or_steady() {
    let (mut reviews, rng) = (months(&[(0, 40); 4]), &mut Rng::with_seed(2));
    let themes = [("always late", [10, 10, 10, 10]), ("more ads", [4, 8, 24, 30]), ("new crash", [0, 0, 8, 16])];
    for (matter, (text, counts)) in themes.into_iter().enumerate() {
        for month in (1..).zip(counts).flat_map(|(month, count)| vec![month; count]) {
            reviews.push(Review { date: day(2025, month, 1), ..saying(vec![clause(matter, text, rng)]) });
        }
    }
    let report = report(reviews);
    assert_eq!(
        report.themes.iter().map(|it| (it.name.as_str(), it.trend, it.new)).collect::<Vec<_>>(),
        [("more ads", Trend::Worse, false), ("always late", Trend::Steady, false), ("new crash", Trend::Worse, true)]
    );
}
