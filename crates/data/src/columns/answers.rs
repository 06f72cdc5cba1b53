//! Decides which columns hold the answers: by flag, then by name, then by content.

use super::sample::Sample;
use super::topics::Topics;
use super::{fields, names};
use crate::Options;
use crate::error::{Error, Result};

/// The columns that hold the answers.
#[derive(Default)]
pub(crate) struct Answers {
    pub label: Option<usize>,
    pub stars: Option<usize>,
    pub topics: Option<Topics>,
}

impl Answers {
    fn one(column: usize, is_stars: bool) -> Self {
        Self { label: (!is_stars).then_some(column), stars: is_stars.then_some(column), topics: None }
    }

    /// Finds the answers. Beside a column of aspects, only names that leave no doubt are taken.
    pub fn find(sample: Sample, text: usize, has_aspects: bool, options: &Options) -> Result<Self> {
        if let Some(given) = &options.label_column {
            let i = sample.given(given, "--label-column")?;
            if i == text {
                return Err(Error::file(format!("{given:?} is the text column; give --label-column another")));
            }
            let name = &sample.columns[i];
            let is_rating = [names::STARS, names::MAYBE_STARS].iter().any(|tiers| names::is(names::leaf(name), tiers));
            return Ok(Self::one(i, is_rating && all_stars(sample, i)));
        }
        let mut named = Self::by_name(sample, text)?;
        if has_aspects {
            return Ok(named);
        }
        let has_answer = named.label.is_some() || named.stars.is_some();
        if let Some((topics, overall)) = Topics::find(sample, text, has_answer) {
            (named.topics, named.label) = (Some(topics), named.label.or(overall));
        } else if !has_answer {
            return Self::by_content(sample, text);
        }
        Ok(named)
    }

    fn by_name(sample: Sample, text: usize) -> Result<Self> {
        let (labels, ratings) = (named(sample, text, names::LABEL), named(sample, text, names::STARS));
        if !labels.is_empty() {
            // Beside a label, a rating on another scale is passed over.
            let stars = ratings.into_iter().find(|&i| sample.share(i, |cell| fields::stars(cell).is_some()) > 0.7);
            return Ok(Self { label: Some(only(sample, &labels)?), stars, topics: None });
        }
        if ratings.is_empty() {
            return Ok(Self::default());
        }
        let i = only(sample, &ratings)?;
        // A rating column that holds only words, such as "good" and "bad", is a label column.
        let is_word = |cell: &str| fields::stars(cell).is_none() && !cell.contains(char::is_numeric);
        Ok(Self::one(i, sample.share(i, is_word) < 1.0))
    }

    fn by_content(sample: Sample, text: usize) -> Result<Self> {
        let name = |i: usize| sample.columns[i].as_str();
        let with_classes = || sample.all().filter(|&i| i != text && sample.has_classes(i));
        let is_hinted = |&i: &usize| {
            names::mentions(name(i), names::LABEL_WORDS) && !names::mentions(name(i), names::NOT_LABEL_WORDS)
        };
        let mut hinted: Vec<_> = with_classes().filter(is_hinted).collect();
        // `airline_sentiment_gold` is filled for a few of the rows that have an `airline_sentiment`.
        let fullest = hinted.iter().map(|&i| sample.count(i)).max().unwrap_or(0);
        hinted.retain(|&i| sample.count(i) * 2 > fullest);

        let maybe_stars = named(sample, text, names::MAYBE_STARS);
        let scores: Vec<_> = maybe_stars.iter().copied().filter(|&i| all_stars(sample, i)).collect();
        let steps = [
            hinted,
            [scores.clone(), named(sample, text, names::MAYBE_LABEL)].concat(),
            with_classes().filter(|i| !names::is_known(name(*i)) || maybe_stars.contains(i)).collect(),
        ];
        let i = only(sample, &steps.into_iter().find(|found| !found.is_empty()).unwrap_or_default())?;
        Ok(Self::one(i, scores.contains(&i)))
    }
}

fn named(sample: Sample, text: usize, tiers: names::Tiers) -> Vec<usize> {
    names::find(sample.columns, tiers).into_iter().filter(|&i| i != text).collect()
}

fn all_stars(sample: Sample, column: usize) -> bool {
    sample.values(column).all(|cell| fields::stars(cell).is_some())
}

fn only(sample: Sample, found: &[usize]) -> Result<usize> {
    sample.only(found, "label column", "--label-column")
}
