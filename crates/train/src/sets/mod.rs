//! Reads a recipe's sets, holds out dev rows, and keeps every dev and test text out of training.

pub(crate) mod by_id;
pub(crate) mod labels;
mod reading;
mod translations;
pub(crate) mod variations;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use undertone::ABSENT;
use undertone::spec::Task;
use undertone_data::{Aspect, Options, Row, read_all};
use unicode_normalization::UnicodeNormalization;

use crate::recipe::{Recipe, SetRecipe};
use by_id::TopicNames;
use labels::CONFLICT;
pub(crate) use reading::has_text;
use reading::settle_labels;

/// One set of the mixture, read and split.
#[derive(Default)]
pub(crate) struct Set {
    pub name: String,
    pub recipe: SetRecipe,
    pub train: Vec<Row>,
    pub dev: Vec<Row>,
    /// Read only for a study.
    pub test: Vec<Row>,
    /// For each task that the set teaches, how many training answers each label has.
    pub labels: BTreeMap<Task, BTreeMap<String, usize>>,
    /// The topics that a row does not speak of unless it lists them. Empty where rows say `absent` themselves.
    pub topics: Vec<String>,
    /// The names of the topics that its labels by id list.
    pub topic_names: TopicNames,
    /// Whether its labels are numbers of stars.
    pub stars: bool,
}

/// All that a run reads.
pub(crate) struct Data {
    pub sets: Vec<Set>,
    /// Text in the language that has no labels.
    pub unlabelled: Vec<Row>,
}

impl Set {
    /// The set's rows, with nothing counted yet.
    fn read(own: &SetRecipe, recipe: &Recipe, options: &Options) -> Result<Self> {
        let read = |files: &[PathBuf], set: &SetRecipe| reading::read(files, set, options, recipe.picture.is_some());
        let mut topic_names = TopicNames::new();
        let mut by_id = |labels: &[PathBuf]| -> Result<Vec<Row>> {
            let mut rows = by_id::labelled(&own.train, labels, &mut topic_names)?;
            labels::rename(&mut rows, &own.map);
            Ok(rows)
        };
        let mut train = if own.unlabelled {
            by_id::unlabelled(&own.train, &recipe.held_out_sources)?
        } else if own.labels.is_empty() {
            read(&own.train, own)?
        } else {
            by_id(&own.labels)?
        };
        // The training rows say whether the set is about sarcasm, and so how the other rows' labels are spelled.
        let is_sarcasm = labels::settle_sarcasm(&mut train, &own.tasks)?;
        let own = SetRecipe { tasks: if is_sarcasm { vec![Task::Sarcasm] } else { own.tasks.clone() }, ..own.clone() };
        let mut dev = read(&own.dev, &own)?;
        if !own.dev_labels.is_empty() {
            dev.extend(by_id(&own.dev_labels)?);
        }
        Ok(Self {
            name: set_name(own.labels.first().unwrap_or(&own.train[0])),
            train,
            dev,
            test: if recipe.study.is_some() { read(&own.test, &own)? } else { Vec::new() },
            recipe: own,
            topic_names,
            ..Self::default()
        })
    }

    /// Drops the reserved texts from training, samples the rows, and counts what is left.
    fn finish(&mut self, reserved: &HashSet<String>, recipe: &Recipe) -> Result<()> {
        let Self { name, train, dev, .. } = self;
        train.retain(|row| !reserved.contains(&row_key(row)));
        ensure!(!train.is_empty(), "{name} has no rows left to train on once dev and test texts are dropped");
        let has_dev = !dev.is_empty() || self.recipe.unlabelled;
        ensure!(has_dev, "{name} has too few distinct rows to hold some out; add rows, or pass --dev");
        sample(train, self.recipe.rows);
        sample(dev, Some(recipe.dev_rows));
        self.stars = train.iter().all(|row| row.stars.is_some_and(|stars| row.label == Some(stars.to_string())));
        (self.labels, self.topics) = (count_labels(train, &self.recipe), closed_topics(train));
        Ok(())
    }
}

/// Rows count as the same when their letters and digits are, or, without a text, their pictures.
fn row_key(row: &Row) -> String {
    if let Some(picture) = row.image.as_ref().filter(|_| !has_text(row)) {
        return picture.display().to_string();
    }
    let folded = || row.text.nfkc().flat_map(char::to_lowercase);
    let key: String = folded().filter(|c| c.is_alphanumeric()).collect();
    if key.is_empty() { folded().filter(|c| !c.is_whitespace()).collect() } else { key }
}

/// Which task an aspect's label answers.
pub(crate) fn aspect_task(aspect: &Aspect) -> Task {
    if aspect.span.is_some() { Task::Term } else { Task::Topic }
}

/// The topics of rows that leave out those they do not speak of; none if some row says `absent` itself.
pub(crate) fn closed_topics(rows: &[Row]) -> Vec<String> {
    let topics = || rows.iter().flat_map(|row| row.aspects.iter().flatten()).filter(|aspect| aspect.span.is_none());
    if topics().any(|topic| topic.label.as_deref() == Some(ABSENT)) {
        return Vec::new();
    }
    topics().map(|topic| topic.term.clone()).collect::<BTreeSet<_>>().into_iter().collect()
}

/// Reads every set. Texts in any `dev.jsonl` or `test.jsonl` of a folder under `data` are dropped from training too.
pub(crate) fn load(recipe: &Recipe, options: &Options, data: Option<&Path>) -> Result<Data> {
    let mut sets = recipe.sets.iter().map(|set| Set::read(set, recipe, options)).collect::<Result<Vec<_>>>()?;
    let (mut rows, mut tests) = (Vec::new(), Vec::new());
    for Set { train, dev, test, .. } in &mut sets {
        rows.extend(train.iter_mut().chain(dev));
        tests.extend(test);
    }
    settle_labels(rows.into_iter().chain(tests), recipe);

    let mut reserved = HashSet::new();
    for folder in data.map(std::fs::read_dir).transpose()?.into_iter().flatten() {
        let folder = folder?.path();
        for file in ["dev.jsonl", "test.jsonl"].map(|name| folder.join(name)).iter().filter(|file| file.exists()) {
            reserved.extend(read_all(file, &Options::default())?.iter().map(row_key));
        }
    }
    for set in sets.iter_mut().filter(|set| set.dev.is_empty() && !set.recipe.unlabelled) {
        set.train.retain(|row| !reserved.contains(&row_key(row)));
        set.dev = hold_out(&set.train, recipe);
    }
    reserved.extend(sets.iter().flat_map(|set| &set.dev).map(row_key));
    sets.iter_mut().try_for_each(|set| set.finish(&reserved, recipe))?;

    let mut unlabelled = Vec::new();
    if let Some(transfer) = &recipe.transfer {
        let options = Options { labelled: false, label_column: None, ..options.clone() };
        for file in &transfer.unlabelled {
            unlabelled.extend(read_all(file, &options)?);
        }
        unlabelled.retain(|row| has_text(row) && !reserved.contains(&row_key(row)));
        ensure!(!unlabelled.is_empty(), "there is no unlabelled text to adapt to");
        sample(&mut unlabelled, transfer.rows);
    }
    Ok(Data { sets, unlabelled })
}

/// Keeps at most `count` rows, the same in every run.
fn sample(rows: &mut Vec<Row>, count: Option<usize>) {
    if let Some(count) = count {
        fastrand::Rng::with_seed(0).shuffle(rows);
        rows.truncate(count);
    }
}

/// A file's name, or its folder's if it is named for its split.
pub(crate) fn set_name(file: &Path) -> String {
    let named = file.parent().filter(|folder| {
        file.file_stem().is_some_and(|stem| stem == "train" || stem == "dev") && folder.file_name().is_some()
    });
    named.unwrap_or(file).file_name().unwrap_or_default().to_string_lossy().into()
}

/// The same share of each label's distinct texts. The choice follows a hash of the text, so row order does not matter.
fn hold_out(rows: &[Row], recipe: &Recipe) -> Vec<Row> {
    let mut by_label: BTreeMap<Option<&str>, BTreeMap<(u32, String), &Row>> = BTreeMap::new();
    for row in rows {
        let key = row_key(row);
        by_label.entry(row.label.as_deref()).or_default().entry((crc32fast::hash(key.as_bytes()), key)).or_insert(row);
    }
    let share = recipe.dev_share.min(recipe.dev_rows as f64 / rows.len() as f64);
    let take = |texts: BTreeMap<_, &Row>| {
        let count = ((texts.len() as f64 * share).ceil() as usize).min(texts.len() / 2);
        texts.into_values().take(count).cloned().collect::<Vec<_>>()
    };
    by_label.into_values().flat_map(take).collect()
}

/// For each task that the set teaches, how many answers each label has.
pub(crate) fn count_labels(rows: &[Row], set: &SetRecipe) -> BTreeMap<Task, BTreeMap<String, usize>> {
    let whole = if set.tasks.contains(&Task::Sarcasm) { Task::Sarcasm } else { Task::Sentiment };
    let mut counts: BTreeMap<Task, BTreeMap<String, usize>> = BTreeMap::new();
    for row in rows {
        let aspects = row.aspects.iter().flatten().filter(|aspect| aspect.label.as_deref() != Some(CONFLICT));
        for (task, label) in aspects.map(|aspect| (aspect_task(aspect), &aspect.label)).chain([(whole, &row.label)]) {
            if let Some(label) = label.as_ref().filter(|_| set.tasks.is_empty() || set.tasks.contains(&task)) {
                *counts.entry(task).or_default().entry(label.clone()).or_default() += 1;
            }
        }
    }
    counts
}
