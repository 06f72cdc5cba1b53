//! What a reader's marks change: the marked rows themselves, and the model's logits for rows of like meaning.

use std::collections::BTreeMap;

use super::linear::{Case, Linear, Prior};
use crate::spec::{argmax, softmax};
use crate::{Finding, Tone, add, dot, unit};

/// Negative, neutral and positive.
pub(super) const SENTIMENT_CLASSES: usize = 3;
/// Whether a row complains of the topic: no, and yes.
pub(super) const TOPIC_CLASSES: usize = 2;

const WEIGHT_VARIANCE: f32 = 2.5;
const BIAS_VARIANCE: f32 = 0.1;
/// The model is too sure of a topic where it is wrong, so those logits are scaled by this.
const TRUST_IN_TOPICS: f32 = 0.5;
/// A row at the edge of a topic truly belongs with about these log-odds. So a "no" there is little news, and a "yes" much.
const EDGE_OF_TOPIC: f32 = -1.5;
/// The logit, a little inside a topic, at which an answer teaches most.
const MOST_TELLING: f32 = 0.7;
/// Readers mark mistakes, and seldom what is right. Some of the model's surest rows hold the verdicts in place: at most
/// this many, which together count as so many marks.
const MOST_ANCHORS: usize = 60;
const ANCHORS_WEIGHT: f32 = 24.0;
/// A reader who picks the rows picks the mistakes, which says little of their neighbours. Such a mark weighs this much.
const VOLUNTEERED: f32 = 0.1;
/// The whole text's share in what a row complains of, beside its negative clauses.
const WHOLE_SHARE: f32 = 0.5;
/// The most rows from which a file's centre is found.
const MOST_ROWS: usize = 2000;

/// What a mark is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Matter {
    /// The whole text's sentiment.
    Sentiment,
    /// Whether it complains of the topic with this index among its `aspects`.
    Topic(usize),
}

/// Changes one kind of verdict.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Correction {
    /// Is added to the model's logits.
    pub(super) linear: Linear,
    /// The class of each marked text, by its key.
    pub(super) marks: BTreeMap<u64, usize>,
}

/// A verdict after its correction.
#[derive(Clone, Debug, PartialEq)]
pub struct Corrected {
    /// The index of the likeliest class.
    pub class: usize,
    /// Each class's probability.
    pub chances: Vec<f32>,
    /// Whether the row itself was marked.
    pub is_marked: bool,
}

/// A reader's answer about one row.
#[derive(Clone, Copy)]
pub struct Mark<'a> {
    /// What the model found in the row.
    pub finding: &'a Finding,
    /// The index of its right class.
    pub class: usize,
    /// Whether the reader picked the row, in place of being offered it.
    pub volunteered: bool,
}

/// A row as a correction sees it.
struct Seen {
    key: u64,
    meaning: Vec<f32>,
    logits: Vec<f32>,
}

impl Matter {
    /// The class that the model gave a row.
    pub fn class_of(self, finding: &Finding) -> usize {
        match self {
            Self::Sentiment => finding.tone as usize,
            Self::Topic(topic) => {
                finding.mentions.iter().any(|it| it.topic == topic && it.tone == Tone::Negative).into()
            }
        }
    }

    fn trust(self) -> f32 {
        if self == Self::Sentiment { 1.0 } else { TRUST_IN_TOPICS }
    }

    /// The model's logits, with its own verdict in the lead: that rests on more than these probabilities.
    fn see(self, finding: &Finding) -> Option<Seen> {
        let gist = finding.gist.as_ref()?;
        let (chances, meaning) = match self {
            Self::Sentiment => (gist.tones.to_vec(), gist.meaning.direction()),
            Self::Topic(topic) => {
                let chance = *gist.complaints.get(topic)?;
                (vec![1.0 - chance, chance], grievance(finding, &gist.meaning.direction())?)
            }
        };
        let mut logits: Vec<_> = chances.iter().map(|chance| self.trust() * chance.clamp(1e-4, 1.0).ln()).collect();
        let class = self.class_of(finding);
        logits[class] = logits[argmax(&logits)] + if argmax(&logits) == class { 0.0 } else { 0.05 };
        Some(Seen { key: gist.key, meaning, logits })
    }
}

/// The direction of what a row complains of. Strong and specific clauses count most. Saved corrections rely on it.
fn grievance(finding: &Finding, whole: &[f32]) -> Option<Vec<f32>> {
    let mut sum = Vec::new();
    for clause in finding.clauses.iter().filter(|clause| clause.tone == Tone::Negative) {
        add(&mut sum, &clause.meaning.direction(), clause.strength * (1.0 - 2.0 * clause.vagueness).clamp(0.1, 1.5));
    }
    let mut sum = unit(sum).unwrap_or_default();
    add(&mut sum, whole, WHOLE_SHARE);
    unit(sum)
}

/// At most `count` of some items, at even steps.
fn sample<T>(items: &[T], count: usize) -> impl Iterator<Item = &T> {
    items.iter().step_by(items.len().div_ceil(count).max(1))
}

/// The mean meaning of some rows. For a topic, those that complain count most.
fn centre(matter: Matter, rows: &[(&Finding, Seen)]) -> Vec<f32> {
    let weight = |finding: &Finding| if matter == Matter::Sentiment || finding.complains() { 1.0 } else { 0.1 };
    let (mut centre, total) = (Vec::new(), rows.iter().map(|(finding, _)| weight(finding)).sum::<f32>());
    rows.iter().for_each(|(finding, seen)| add(&mut centre, &seen.meaning, weight(finding) / total));
    centre
}

/// The rows whose verdicts are to stay: a topic's surest complaints, or any for the sentiment.
fn anchors(matter: Matter, mut rows: Vec<&Seen>) -> Vec<&Seen> {
    if matter != Matter::Sentiment {
        rows.sort_by(|a, b| b.lead().total_cmp(&a.lead()));
        rows.truncate((2 * rows.iter().filter(|row| row.lead() > 0.0).count() / 5).max(5));
    }
    sample(&rows, MOST_ANCHORS).copied().collect()
}

impl Seen {
    /// For a topic, the log-odds of a complaint.
    fn lead(&self) -> f32 {
        self.logits[1] - self.logits[0]
    }
}

impl Correction {
    fn see(&self, matter: Matter, finding: &Finding) -> Option<Seen> {
        let mut seen = matter.see(finding)?;
        add(&mut seen.logits, &self.linear.logits(&seen.meaning), 1.0);
        Some(seen)
    }

    /// `None` for a row that was not read.
    pub fn judge(&self, matter: Matter, finding: &Finding) -> Option<Corrected> {
        let Seen { key, logits, .. } = self.see(matter, finding)?;
        let chances = match self.marks.get(&key) {
            Some(&marked) => (0..logits.len()).map(|class| f32::from(class == marked)).collect(),
            None => softmax(&logits, matter.trust()),
        };
        Some(Corrected { class: argmax(&chances), chances, is_marked: self.marks.contains_key(&key) })
    }

    /// This correction, with what it learns from further marks on some rows of a file. A later mark replaces an earlier.
    pub fn learn(&self, matter: Matter, file: &[&Finding], marks: &[Mark]) -> Self {
        let seen = marks.iter().filter_map(|mark| Some((self.see(matter, mark.finding)?, mark)));
        let mut marked: BTreeMap<_, _> = seen.map(|(seen, mark)| (seen.key, (seen, mark))).collect();
        let Some(classes) = marked.values().next().map(|(seen, _)| seen.logits.len()) else { return self.clone() };
        if matter != Matter::Sentiment {
            marked.values_mut().for_each(|(seen, _)| seen.logits[1] += EDGE_OF_TOPIC);
        }
        let rows = sample(file, MOST_ROWS).chain(marks.iter().map(|mark| &mark.finding));
        let rows: Vec<_> = rows.filter_map(|&finding| Some((finding, self.see(matter, finding)?))).collect();
        let anchors =
            anchors(matter, rows.iter().map(|(_, seen)| seen).filter(|it| !marked.contains_key(&it.key)).collect());

        // An anchor is marked with every class at once, which pulls the change to its logits towards none.
        let weight = ANCHORS_WEIGHT / (classes * anchors.len().max(1)) as f32;
        let held = anchors
            .iter()
            .flat_map(|it| (0..classes).map(|class| Case { features: &it.meaning, class, weight, offsets: &[] }));
        let cases = marked.values().map(|(it, mark)| Case {
            features: &it.meaning,
            class: mark.class,
            weight: if mark.volunteered { VOLUNTEERED } else { 1.0 },
            offsets: &it.logits,
        });
        let centre = centre(matter, &rows);
        let spread = (1.0 - dot(&centre, &centre)).max(0.2);
        let prior = Prior { centre: &centre, weights: WEIGHT_VARIANCE / spread, bias: BIAS_VARIANCE };
        let mut learned = self.clone();
        learned.linear.add(&Linear::fit(&cases.chain(held).collect::<Vec<_>>(), classes, &prior), 1.0);
        learned.marks.extend(marked.iter().map(|(&key, (_, mark))| (key, mark.class)));
        learned
    }

    /// The place in the file of the unmarked row whose answer would teach most.
    pub fn most_telling(&self, matter: Matter, file: &[&Finding]) -> Option<usize> {
        let distance = |(place, finding): (usize, &&Finding)| {
            let seen = self.see(matter, finding).filter(|seen| !self.marks.contains_key(&seen.key))?;
            let sureness = || softmax(&seen.logits, 1.0)[argmax(&seen.logits)];
            Some((place, if matter == Matter::Sentiment { sureness() } else { (seen.lead() - MOST_TELLING).abs() }))
        };
        file.iter().enumerate().filter_map(distance).min_by(|a, b| a.1.total_cmp(&b.1)).map(|(place, _)| place)
    }
}
