//! Applies what was taught to a report, and learns from a reader's marks. Neither needs the model again.

use serde::Deserialize;
use undertone::spec::argmax;
use undertone::taught::{Classifier, Correction, Mark, Matter, OTHER};
use undertone::{Finding, Mention, Result, Taught, Tone};

use crate::gathering::topic;
use crate::{Report, Review, Row, Theme};

/// A reader's answer about one row. It is `volunteered` if they picked the row, in place of being offered it.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(untagged)]
#[expect(missing_docs, reason = "each variant says what its fields are")]
pub enum Lesson {
    /// Whether the row complains of the topic of this name.
    Topic { row: usize, topic: String, complains: bool, volunteered: bool },
    /// The row's sentiment.
    Sentiment { row: usize, tone: Tone, volunteered: bool },
}

fn is_same(a: &str, b: &str) -> bool {
    a.trim().to_lowercase() == b.trim().to_lowercase()
}

/// Taught labels, unless they are all polarities, which take the sentiment's place.
fn kinds(taught: &Taught) -> Option<&Classifier> {
    taught.classifier.as_ref().filter(|it| it.labels.iter().any(|label| Tone::named(label).is_none()))
}

/// The topics that the findings must be asked about: those that are `named`, and those that were corrected. A taught
/// label takes the place of a topic of its name.
pub fn topics_to_ask(named: &[String], taught: &Taught) -> Vec<String> {
    let corrected = taught.topics.iter().map(|(name, _)| name).filter(|name| !named.iter().any(|it| is_same(it, name)));
    let is_label = |name: &str| kinds(taught).is_some_and(|it| it.labels.iter().any(|label| is_same(label, name)));
    named.iter().chain(corrected).filter(|name| !is_label(name)).cloned().collect()
}

/// A file's findings, with the topics that they were asked about.
#[derive(Clone, Copy)]
pub struct Findings<'a> {
    /// One for each row.
    pub rows: &'a [Result<Review>],
    /// In the order in which they were asked.
    pub topics: &'a [String],
}

impl<'a> Findings<'a> {
    fn read(self) -> (Vec<usize>, Vec<&'a Finding>) {
        self.rows.iter().enumerate().filter_map(|(row, it)| Some((row, &it.as_ref().ok()?.finding))).unzip()
    }

    fn matter(self, topic: Option<&str>) -> Option<Matter> {
        let Some(topic) = topic else { return Some(Matter::Sentiment) };
        self.topics.iter().position(|it| is_same(it, topic)).map(Matter::Topic)
    }

    fn correction(self, taught: &Taught, matter: Matter) -> Option<&Correction> {
        match matter {
            Matter::Sentiment => taught.sentiment.as_ref(),
            Matter::Topic(at) => taught.topics.iter().find(|(name, _)| is_same(name, &self.topics[at])).map(|it| &it.1),
        }
    }

    /// What was taught `earlier`, with all that the lessons add.
    pub fn learn(self, earlier: &Taught, lessons: &[Lesson]) -> Taught {
        let marks = lessons.iter().filter_map(|lesson| {
            let (Lesson::Topic { row, volunteered, .. } | Lesson::Sentiment { row, volunteered, .. }) = *lesson;
            let (topic, class) = match lesson {
                Lesson::Topic { topic, complains, .. } => (Some(topic.as_str()), usize::from(*complains)),
                Lesson::Sentiment { tone, .. } => (None, *tone as usize),
            };
            let finding = &self.rows.get(row)?.as_ref().ok()?.finding;
            Some((self.matter(topic).filter(|_| finding.gist.is_some())?, Mark { finding, class, volunteered }))
        });
        let (marks, mut taught): (Vec<_>, _) = (marks.collect(), earlier.clone());
        for matter in (0..self.topics.len()).map(Matter::Topic).chain([Matter::Sentiment]) {
            let own: Vec<_> = marks.iter().filter(|it| it.0 == matter).map(|it| it.1).collect();
            if own.is_empty() {
                continue;
            }
            let learned =
                self.correction(earlier, matter).cloned().unwrap_or_default().learn(matter, &self.read().1, &own);
            if let Matter::Topic(at) = matter {
                taught.topics.retain(|(name, _)| !is_same(name, &self.topics[at]));
                taught.topics.push((self.topics[at].clone(), learned));
            } else {
                taught.sentiment = Some(learned);
            }
        }
        taught
    }

    /// The row whose answer would teach most about a topic, or without one about the sentiment.
    pub fn most_telling(self, taught: &Taught, topic: Option<&str>) -> Option<usize> {
        let ((rows, findings), matter) = (self.read(), self.matter(topic)?);
        Some(rows[self.correction(taught, matter).cloned().unwrap_or_default().most_telling(matter, &findings)?])
    }

    fn revise(self, taught: &Taught, finding: &Finding) -> Revised {
        let (label, score, legibility) = (finding.label.clone(), finding.score, finding.legibility.clone());
        let (mentions, clauses) = (finding.mentions.clone(), Vec::new());
        let verdicts = Finding { label, score, tone: finding.tone, mentions, clauses, legibility, gist: None };
        let mut revised = Revised { verdicts, misread: None, kind: None };
        let chances = finding.gist.as_ref().zip(taught.classifier.as_ref());
        let chances =
            chances.map(|(gist, classifier)| (classifier, classifier.probabilities(&gist.meaning.direction())));
        if let Some((classifier, chances)) = chances.as_ref().filter(|_| kinds(taught).is_none()) {
            let of =
                |tone| classifier.answers().zip(chances).filter(move |(label, _)| Tone::named(label) == Some(tone));
            revised.set_tones(&Tone::ALL.map(|tone| of(tone).map(|(_, chance)| chance).sum()));
        }
        let corrected = |matter| self.correction(taught, matter)?.judge(matter, finding);
        if let Some(whole) = corrected(Matter::Sentiment).filter(|it| it.is_marked || it.class != finding.tone as usize)
        {
            revised.set_tones(&whole.chances);
            revised.misread = Some(finding.tone).filter(|&tone| whole.is_marked && tone != revised.verdicts.tone);
            revised.verdicts.mentions.retain(|mention| Some(mention.tone) != revised.misread);
        }
        for (topic, it) in (0..self.topics.len()).filter_map(|at| Some((at, corrected(Matter::Topic(at))?))) {
            let complains = it.class == 1 && (it.is_marked || revised.misread != Some(Tone::Negative));
            revised.set_complaint(topic, complains.then_some(it.chances[1]), finding);
        }
        if let Some((classifier, chances)) = chances.filter(|_| kinds(taught).is_some()) {
            let (class, tone) = (argmax(&chances), revised.verdicts.tone);
            let (topic, complains) = (self.topics.len() + class, revised.complains(finding));
            revised.verdicts.mentions.extend((!complains).then_some(Mention {
                topic,
                tone,
                strength: 0.0,
                clause: None,
            }));
            revised.set_complaint(topic, complains.then_some(chances[class]), finding);
            revised.kind = classifier.answers().nth(class).map(String::from);
        }
        revised
    }
}

/// A row's verdicts after what was taught.
struct Revised {
    /// Without clauses.
    verdicts: Finding,
    /// The tone that the model gave it, if a reader has marked another. What it found in that tone no longer counts.
    misread: Option<Tone>,
    /// Its taught label.
    kind: Option<String>,
}

impl Revised {
    fn set_tones(&mut self, chances: &[f32]) {
        let (verdicts, tone) = (&mut self.verdicts, Tone::ALL[argmax(chances)]);
        if tone != verdicts.tone {
            let score = (chances[2] - chances[0]) / chances.iter().sum::<f32>().max(f32::MIN_POSITIVE);
            (verdicts.tone, verdicts.label, verdicts.score) = (tone, tone.label().into(), Some(score));
        }
    }

    /// With a `strength`, it complains of the topic. A new complaint is shown by the row's strongest negative clause.
    fn set_complaint(&mut self, topic: usize, strength: Option<f32>, original: &Finding) {
        let (mentions, is_it) =
            (&mut self.verdicts.mentions, |it: &Mention| it.topic == topic && it.tone == Tone::Negative);
        match strength {
            None => mentions.retain(|mention| !is_it(mention)),
            Some(_) if mentions.iter().any(is_it) => {}
            Some(strength) => {
                let negative = original.clauses.iter().filter(|clause| clause.tone == Tone::Negative);
                let clause = negative.max_by(|a, b| a.strength.total_cmp(&b.strength)).map(|it| it.excerpt.clone());
                mentions.retain(|mention| mention.topic != topic);
                mentions.push(Mention { topic, tone: Tone::Negative, strength, clause });
            }
        }
    }

    fn complains(&self, original: &Finding) -> bool {
        let in_a_clause = original.clauses.iter().any(|clause| clause.tone == Tone::Negative);
        self.verdicts.complains() || (in_a_clause && self.misread != Some(Tone::Negative))
    }
}

impl Report {
    /// Changes the report that was made from these findings by what was taught. It must then be [counted](Self::count).
    pub fn apply(&mut self, findings: Findings, taught: &Taught) {
        if *taught == Taught::default() {
            return;
        }
        let (rows, originals) = findings.read();
        let revised: Vec<_> = originals.iter().map(|finding| findings.revise(taught, finding)).collect();
        let mut misread = vec![None; self.rows.len()];
        for ((&row, revised), original) in rows.iter().zip(&revised).zip(originals) {
            if let Row::Judged(judged) = &mut self.rows[row] {
                (judged.label, judged.score) = (revised.verdicts.label.clone(), revised.verdicts.score);
                (judged.complaint, judged.taught) = (revised.complains(original), revised.kind.clone());
            }
            misread[row] = revised.misread;
        }
        for (themes, tone) in [(&mut self.themes, Tone::Negative), (&mut self.praise, Tone::Positive)] {
            themes.iter_mut().for_each(|theme: &mut Theme| theme.retain(|row| misread[row] != Some(tone)));
        }
        let labels = kinds(taught).into_iter().flat_map(|classifier| &classifier.labels);
        let names = findings.topics.iter().chain(labels).enumerate();
        let names = names.filter(|(at, name)| *at < findings.topics.len() || *name != OTHER);
        let verdicts = rows.iter().copied().zip(revised.iter().map(|it| &it.verdicts));
        self.topics = names.map(|(index, name)| topic(index, name, verdicts.clone())).collect();
    }
}
