//! Works out a report's counts, trends and order from its rows, and from those of its themes and topics.

use rustc_hash::FxHashMap;
use undertone::{Tone, UNKNOWN};

use crate::ranking::ranked;
use crate::timeline::{Dated, Timeline, count};
use crate::trend::{began_late, can_be_judged};
use crate::{Group, Headline, Judged, Label, Period, Report, Row, Theme, Topic, Trend};

impl Report {
    /// Counts again, after a change to the rows or the themes. With a `group`, all but `rows` is narrowed to its
    /// reviews for good; the empty name selects those without a group.
    pub fn count(&mut self, group: Option<&str>) {
        let counter = Counter::new(&self.rows, group);
        let complaints = counter.read.iter().filter(|(_, review)| review.complaint);
        self.periods = counter.timeline.periods(&counter.complains);
        self.themes = counter.themes(std::mem::take(&mut self.themes), &self.periods);
        self.praise = counter.themes(std::mem::take(&mut self.praise), &self.periods);
        self.praise.iter_mut().for_each(|theme| theme.trend = theme.trend.reversed());
        self.topics = counter.topics(std::mem::take(&mut self.topics), &self.periods);
        let subjects = self.themes.iter().chain(self.topics.iter().map(|topic| &topic.complaints));
        let has_subject = counter.mark(subjects.flat_map(|theme| &theme.rows));
        self.other = complaints.clone().map(|&(row, _)| row).filter(|&row| !has_subject[row]).collect();
        self.headline = Headline::find(&self.themes, &self.topics);
        self.trend = Trend::of(&count(&counter.timeline.reviews, &counter.complains), 1);
        (self.reviews, self.unread) = (counter.read.len(), counter.unread);
        self.in_positive = complaints.clone().filter(|(_, review)| review.tone() == Tone::Positive).count();
        self.complaints = complaints.count();
        self.undated = counter.read.iter().filter(|(_, review)| review.date.is_none()).count();
        (self.labels, self.groups) = (counter.labels(), counter.groups());
        (self.grain, self.stray_dates) = (counter.timeline.grain, counter.timeline.strays);
    }
}

/// What every count starts from.
struct Counter<'a> {
    /// The reviews that count, each with its row.
    read: Vec<(usize, &'a Judged)>,
    /// The same for each row of the input.
    of_row: Vec<Option<&'a Judged>>,
    unread: usize,
    /// For each row of the input.
    complains: Vec<bool>,
    timeline: Timeline,
}

impl<'a> Counter<'a> {
    fn new(rows: &'a [Row], group: Option<&str>) -> Self {
        let judged = rows.iter().map(|row| if let Row::Judged(review) = row { Some(review) } else { None });
        let is_wanted = |review: Option<&Judged>| {
            group.is_none_or(|name| name == review.and_then(|it| it.group.as_deref()).unwrap_or_default())
        };
        let counts = |review: &&Judged| review.label != UNKNOWN && is_wanted(Some(review));
        let of_row: Vec<_> = judged.clone().map(|review| review.filter(counts)).collect();
        let read: Vec<_> = of_row.iter().enumerate().filter_map(|(row, review)| Some((row, (*review)?))).collect();
        let dates = read.iter().filter_map(|&(row, review)| Some(Dated { row, date: review.date? }));
        Self {
            unread: judged.filter(|review| is_wanted(*review)).count() - read.len(),
            complains: of_row.iter().map(|review| review.is_some_and(|it| it.complaint)).collect(),
            timeline: Timeline::new(dates.collect()),
            of_row,
            read,
        }
    }

    fn counts(&self, row: usize) -> bool {
        self.of_row[row].is_some()
    }

    /// For each row of the input, whether it is one of these.
    fn mark<'r>(&self, rows: impl IntoIterator<Item = &'r usize>) -> Vec<bool> {
        let mut marks = vec![false; self.of_row.len()];
        rows.into_iter().for_each(|&row| marks[row] = true);
        marks
    }

    /// Counts one of `judged` themes that are shown side by side.
    fn theme(&self, theme: &mut Theme, judged: usize, periods: &[Period]) {
        theme.retain(|row| self.counts(row));
        let reviews = theme.rows.iter().filter_map(|&row| self.of_row[row]);
        theme.in_positive = reviews.filter(|review| review.tone() == Tone::Positive).count();
        let counts = count(&self.timeline.reviews, &self.mark(&theme.rows));
        theme.trend = Trend::of(&counts, judged);
        theme.new = theme.trend == Trend::Worse && began_late(&counts);
        let mut hits = counts.iter().map(|it| it.hits);
        let hits_in = |period: &Period| if period.reviews == 0 { 0 } else { hits.next().unwrap_or(0) };
        theme.by_period = periods.iter().map(hits_in).collect();
    }

    fn themes(&self, mut themes: Vec<Theme>, periods: &[Period]) -> Vec<Theme> {
        themes.retain(|theme| theme.rows.iter().any(|&row| self.counts(row)));
        let judged = themes.len();
        themes.iter_mut().for_each(|theme| self.theme(theme, judged, periods));
        ranked(themes, |theme| theme.rows.len() as f32)
    }

    fn topics(&self, mut topics: Vec<Topic>, periods: &[Period]) -> Vec<Topic> {
        let judged = topics.len();
        for Topic { complaints, mentions, positive_rows, neutral_rows } in &mut topics {
            self.theme(complaints, judged, periods);
            positive_rows.retain(|&row| self.counts(row));
            neutral_rows.retain(|&row| self.counts(row));
            *mentions = complaints.rows.len() + positive_rows.len() + neutral_rows.len();
        }
        ranked(topics, |topic| topic.complaints.rows.len() as f32)
    }

    /// The reviews that have a key, by that key, in the order of its first use.
    fn split_by(&self, key: fn(&Judged) -> Option<&str>) -> Vec<(&'a str, Vec<(usize, &'a Judged)>)> {
        let (mut parts, mut places) = (Vec::new(), FxHashMap::default());
        for &(row, review) in &self.read {
            let Some(name) = key(review) else { continue };
            let place = *places.entry(name).or_insert_with(|| {
                parts.push((name, Vec::new()));
                parts.len() - 1
            });
            parts[place].1.push((row, review));
        }
        parts
    }

    fn labels(&self) -> Vec<Label> {
        let labels = self.split_by(|review| Some(&review.label)).into_iter().map(|(label, reviews)| {
            let sum: Option<f32> = reviews.iter().map(|(_, review)| review.score).sum();
            Label { label: label.into(), score: sum.map(|sum| sum / reviews.len() as f32), reviews: reviews.len() }
        });
        ranked(labels.collect(), |it| it.score.map_or(it.reviews as f32, |score| -score))
    }

    fn groups(&self) -> Vec<Group> {
        let groups = self.split_by(|review| review.group.as_deref());
        let mut group_of_row = vec![None; self.of_row.len()];
        for (group, (_, reviews)) in groups.iter().enumerate() {
            reviews.iter().for_each(|&(row, _)| group_of_row[row] = Some(group));
        }
        let mut dated = vec![Vec::new(); groups.len()];
        for review in &self.timeline.reviews {
            if let Some(group) = group_of_row[review.row] {
                dated[group].push(*review);
            }
        }
        let counts: Vec<_> = dated.iter().map(|reviews| count(reviews, &self.complains)).collect();
        let judged = counts.iter().filter(|counts| can_be_judged(counts)).count();
        let groups = groups.iter().zip(&counts).map(|((name, reviews), counts)| Group {
            name: (*name).into(),
            reviews: reviews.len(),
            complaints: reviews.iter().filter(|(_, review)| review.complaint).count(),
            trend: Trend::of(counts, judged),
        });
        ranked(groups.collect(), |group| group.complaints as f32)
    }
}
