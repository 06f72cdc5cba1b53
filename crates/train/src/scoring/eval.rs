//! Scores a model on labelled rows, through the same verbs that users call.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use undertone::spec::{Question, Task};
use undertone::taught::OTHER;
use undertone::{ABSENT, Aspect, Model, Options, Post, Sarcasm, Taught, Verdict};
use undertone_data::{Histories, Row, posts};
use undertone_nets::Backend;

use crate::parallel::in_parallel;
use crate::scoring::metrics::{Comparison, F1, Judgement, Scores};
use crate::sets::labels::{self, CONFLICT};
use crate::sets::{aspect_task, closed_topics};

/// A model's answers to some rows.
pub struct Answers {
    judgements: BTreeMap<Task, Vec<Judgement>>,
    terms: Option<F1>,
    opinions: Option<F1>,
}

/// The scores of one task.
#[derive(Serialize)]
pub struct TaskReport {
    /// `sentiment`, `term`, `topic` or `sarcasm`.
    pub task: Task,
    /// The model's scores.
    #[serde(flatten)]
    pub scores: Scores,
    /// The paired comparison, if there was a baseline.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Comparison>,
}

/// All scores. The first task's stand at the top level.
#[derive(Serialize)]
pub struct Report {
    /// The first task that the rows and the model have.
    #[serde(flatten)]
    pub main: TaskReport,
    /// The other tasks.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub more: Vec<TaskReport>,
    /// Finding terms, by exact span.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub terms: Option<F1>,
    /// Finding the opinion words of given terms, by exact span.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opinions: Option<F1>,
}

impl Answers {
    /// Asks the model all that the rows have answers for, among `tasks` if any are named.
    pub fn new<B: Backend>(
        model: &Model<B>,
        rows: &[Row],
        tasks: &[Task],
        map: &BTreeMap<String, String>,
        histories: &Histories,
    ) -> Result<Self>
    where
        Model<B>: Sync,
    {
        let mut rows = labelled(rows, map);
        let question = |task| model.spec().questions.get(&task).filter(|_| tasks.is_empty() || tasks.contains(&task));
        let mut answers = Self { judgements: BTreeMap::new(), terms: None, opinions: None };
        if labels::settle_sarcasm(&mut rows, tasks)? {
            let rows: Vec<_> = rows.iter().collect();
            let post = |index: usize| Ok(posts::comment(rows[index], histories));
            let results = in_parallel(&rows, post, async |posts: &[Post]| model.sarcasm(posts).await)?;
            let judge = |(row, result): (&&Row, Sarcasm)| {
                judgement(row.label.as_deref().unwrap_or_default(), result.label, result.probabilities)
            };
            answers.judgements.insert(Task::Sarcasm, rows.iter().zip(results).map(judge).collect());
            return Ok(answers);
        }
        if let Some(question) = question(Task::Sentiment) {
            let rows: Vec<_> = rows.iter().filter(|row| row.label.is_some()).collect();
            let judge = async |posts: &[Post]| model.sentiment(posts, Options::default()).await;
            let results = in_parallel(&rows, |index| posts::post(rows[index]), judge)?;
            let pairs = rows
                .iter()
                .zip(results)
                .filter_map(|(row, result)| Some((*row, row.label.as_deref()?, result.verdict)));
            answers.add(Task::Sentiment, question, pairs.collect())?;
        }
        for task in [Task::Term, Task::Topic] {
            question(task).map(|question| answers.add_aspects(model, task, question, &rows)).transpose()?;
        }
        let tasks = model.info().tasks.join(" and ");
        ensure!(!answers.judgements.is_empty(), "the rows hold no labels for what this model answers ({tasks})");
        Ok(answers)
    }

    /// Asks for each labelled row's taught label. A label that was not taught should be `other`.
    pub fn of_taught<B: Backend>(
        model: &Model<B>,
        taught: &Taught,
        rows: &[Row],
        map: &BTreeMap<String, String>,
    ) -> Result<Self>
    where
        Model<B>: Sync,
    {
        let (classifier, rows) = (taught.require_labels()?, labelled(rows, map));
        let rows: Vec<_> = rows.iter().filter(|row| row.label.is_some()).collect();
        ensure!(!rows.is_empty(), "the rows hold no labels");
        let classify = async |posts: &[Post]| model.classify(posts, taught).await;
        let results = in_parallel(&rows, |index| Ok(posts::words(rows[index])), classify)?;
        let judgements = rows.iter().zip(results).map(|(row, result)| {
            let own = row.label.as_deref().unwrap_or_default().trim().to_lowercase();
            let gold = classifier.answers().find(|label| label.to_lowercase() == own);
            judgement(gold.unwrap_or(OTHER), result.label, result.probabilities)
        });
        Ok(Self { judgements: [(Task::Sentiment, judgements.collect())].into(), terms: None, opinions: None })
    }

    fn add_aspects<B: Backend>(&mut self, model: &Model<B>, task: Task, question: &Question, rows: &[Row]) -> Result<()>
    where
        Model<B>: Sync,
    {
        let topics = if task == Task::Topic { closed_topics(rows) } else { Vec::new() };
        let rows: Vec<_> = rows.iter().filter(|row| row.aspects.is_some()).collect();
        let gold = |row: &&Row| {
            let mut listed: Vec<_> =
                row.aspects.iter().flatten().filter(|aspect| aspect_task(aspect) == task).cloned().collect();
            let absent = topics.iter().filter(|topic| listed.iter().all(|aspect| aspect.term != **topic));
            let absent: Vec<_> = absent
                .map(|topic| undertone_data::Aspect {
                    term: topic.clone(),
                    label: Some(ABSENT.into()),
                    ..Default::default()
                })
                .collect();
            listed.extend(absent);
            listed
        };
        let gold: Vec<_> = rows.iter().map(gold).collect();
        if gold.iter().all(Vec::is_empty) {
            return Ok(());
        }
        let ask = |named: bool| {
            let aspects = |index: usize| named.then(|| gold[index].iter().map(posts::query).collect());
            let post = |index: usize| Ok(Post { aspects: aspects(index), ..posts::post(rows[index])? });
            in_parallel(&rows, post, async |posts: &[Post]| model.aspects(posts, Options::default()).await)
        };
        let results = ask(true)?;
        let pairs = || {
            rows.iter()
                .zip(&gold)
                .zip(&results)
                .flat_map(|((row, gold), result)| gold.iter().zip(&result.aspects).map(|(gold, got)| (*row, gold, got)))
        };
        let judged = pairs().filter_map(|(row, gold, got)| {
            Some((row, gold.label.as_deref().filter(|label| *label != CONFLICT)?, got.verdict.clone()))
        });
        self.add(task, question, judged.collect())?;
        if task == Task::Term && model.spec().spans {
            let opinions = |got: &Aspect| got.opinions.iter().map(|span| span.start..span.end).collect();
            self.opinions = span_f1(pairs().filter_map(|(_, gold, got)| Some((gold.opinions.clone()?, opinions(got)))));
            let found = ask(false)?
                .into_iter()
                .map(|result| result.aspects.iter().filter_map(|got| Some(got.start?..got.end?)).collect());
            self.terms = span_f1(
                gold.iter().map(|gold| gold.iter().filter_map(|aspect| aspect.span.clone()).collect()).zip(found),
            );
        }
        Ok(())
    }

    /// Rows of two polarities are scored by the sign of `score`: the model's neutral class takes no part.
    fn add(&mut self, task: Task, question: &Question, pairs: Vec<(&Row, &str, Verdict)>) -> Result<()> {
        let gold = pairs.iter().map(|(row, label, _)| class_of(question, row, label)).collect::<Result<Vec<_>>>()?;
        let used: BTreeSet<_> = gold.iter().map(|&class| question.classes[class].polarity).collect();
        let two_polarities = used == BTreeSet::from([Some(-1), Some(1)]);
        let counts = |(label, _): &(String, f32)| {
            !two_polarities || question.class(label).is_some_and(|class| question.classes[class].polarity != Some(0))
        };
        for (class, (_, _, verdict)) in gold.into_iter().zip(pairs) {
            let probabilities = verdict.probabilities.map(|all| all.into_iter().filter(counts).collect());
            self.judgements.entry(task).or_default().push(judgement(
                &question.classes[class].label,
                verdict.label,
                probabilities,
            ));
        }
        Ok(())
    }

    /// The scores, beside those of a baseline's answers to the same rows.
    pub fn report(&self, baseline: Option<&Self>) -> Result<Report> {
        let mut tasks = self.judgements.iter().map(|(&task, judgements)| {
            let baseline = baseline
                .and_then(|baseline| baseline.judgements.get(&task))
                .map(|other| Comparison::new(judgements, other));
            TaskReport { task, scores: Scores::new(judgements), baseline }
        });
        Ok(Report {
            main: tasks.next().context("nothing was scored")?,
            more: tasks.collect(),
            terms: self.terms,
            opinions: self.opinions,
        })
    }
}

/// The rows with their stars as labels where they have no other, and their labels renamed.
pub fn labelled(rows: &[Row], map: &BTreeMap<String, String>) -> Vec<Row> {
    let mut rows = rows.to_vec();
    rows.iter_mut().filter(|row| row.label.is_none()).for_each(|row| row.label = row.stars.map(|it| it.to_string()));
    labels::rename(&mut rows, map);
    rows
}

fn judgement(gold: &str, label: String, probabilities: Option<Vec<(String, f32)>>) -> Judgement {
    match probabilities {
        Some(probabilities) => Judgement::new(gold, probabilities.into_iter()),
        None => Judgement { gold: gold.into(), predicted: label, confidence: None },
    }
}

/// The model's class for a row's label: the same name in any letter case, or else the only one of the same polarity.
fn class_of(question: &Question, row: &Row, label: &str) -> Result<usize> {
    let classes = || question.classes.iter().enumerate();
    let polarity =
        labels::polarity(label).or(row.stars.filter(|stars| stars.to_string() == label).map(labels::star_polarity));
    let alike: Vec<_> = classes().filter(|(_, class)| polarity.is_some() && class.polarity == polarity).collect();
    match (classes().find(|(_, class)| class.label.to_lowercase() == label.to_lowercase()), &alike[..]) {
        (Some((index, _)), _) | (None, &[(index, _)]) => Ok(index),
        _ => bail!(
            "line {}: the model has no label {label:?}, only {}; rename it with --map {label}=NEW",
            row.line,
            question.labels().join(", ")
        ),
    }
}

type Spans = Vec<std::ops::Range<usize>>;

/// Exact-match F1 over pairs of right and found spans; `None` if there is nothing to find.
fn span_f1(pairs: impl Iterator<Item = (Spans, Spans)>) -> Option<F1> {
    let (mut hits, mut found, mut support) = (0, 0, 0);
    for (gold, got) in pairs {
        hits += got.iter().filter(|span| gold.contains(span)).count();
        (found, support) = (found + got.len(), support + gold.len());
    }
    (support > 0).then(|| F1::new(hits, found, support))
}
