//! Reads a recipe's sets, holds out dev rows, and keeps every dev and test text out of training.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use undertone::ABSENT;
use undertone::spec::Task;
use undertone_data::{Aspect, Options, Row, read_all};
use unicode_normalization::UnicodeNormalization;

use crate::by_id::{self, TopicNames};
use crate::labels::{self, CONFLICT};
use crate::recipe::{Recipe, SetRecipe};

/// One set of the mixture, read and split.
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

/// Texts count as the same when their letters and digits are.
fn text_key(text: &str) -> String {
    let folded = || text.nfkc().flat_map(char::to_lowercase);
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
    let (mut recipes, mut splits, mut tests) = (recipe.sets.clone(), Vec::new(), Vec::new());
    let mut all_names = Vec::new();
    for set in &mut recipes {
        let (mut names, mut dev) = (TopicNames::new(), read(&set.dev, set, options)?);
        let mut train = if set.unlabelled {
            by_id::unlabelled(&set.train, &recipe.held_out_sources)?
        } else if set.labels.is_empty() {
            read(&set.train, set, options)?
        } else {
            dev.extend(by_id::labelled(&set.train, &set.dev_labels, &mut names)?);
            by_id::labelled(&set.train, &set.labels, &mut names)?
        };
        all_names.push(names);
        if labels::settle_sarcasm(&mut train, &set.tasks)? {
            set.tasks = vec![Task::Sarcasm];
        }
        splits.push((train, dev));
        tests.push(if recipe.study.is_some() { read(&set.test, set, options)? } else { Vec::new() });
    }
    let rows = splits.iter_mut().flat_map(|(train, dev)| train.iter_mut().chain(dev));
    settle_labels(rows.chain(tests.iter_mut().flatten()), recipe);

    let mut reserved = HashSet::new();
    for folder in data.map(std::fs::read_dir).transpose()?.into_iter().flatten() {
        let folder = folder?.path();
        for file in ["dev.jsonl", "test.jsonl"].map(|name| folder.join(name)).iter().filter(|file| file.exists()) {
            reserved.extend(read_all(file, &Options::default())?.iter().map(|row| text_key(&row.text)));
        }
    }
    for (set, (train, dev)) in recipes.iter().zip(&mut splits) {
        if dev.is_empty() && !set.unlabelled {
            train.retain(|row| !reserved.contains(&text_key(&row.text)));
            *dev = hold_out(train, recipe);
        }
    }
    reserved.extend(splits.iter().flat_map(|(_, dev)| dev).map(|row| text_key(&row.text)));

    let mut sets = Vec::new();
    for (((set, (mut train, mut dev)), test), topic_names) in recipes.iter().zip(splits).zip(tests).zip(all_names) {
        let name = set_name(set.labels.first().unwrap_or(&set.train[0]));
        train.retain(|row| !reserved.contains(&text_key(&row.text)));
        ensure!(!train.is_empty(), "{name} has no rows left to train on once dev and test texts are dropped");
        ensure!(
            !dev.is_empty() || set.unlabelled,
            "{name} has too few distinct rows to hold some out; add rows, or pass --dev"
        );
        sample(&mut train, set.rows);
        sample(&mut dev, Some(recipe.dev_rows));
        let stars = train.iter().all(|row| row.stars.is_some_and(|stars| row.label == Some(stars.to_string())));
        sets.push(Set {
            name,
            labels: count_labels(&train, set),
            topics: closed_topics(&train),
            topic_names,
            recipe: set.clone(),
            train,
            dev,
            test,
            stars,
        });
    }
    let mut unlabelled = Vec::new();
    if let Some(transfer) = &recipe.transfer {
        let options = Options { labelled: false, label_column: None, ..options.clone() };
        for file in &transfer.unlabelled {
            unlabelled.extend(read_all(file, &options)?);
        }
        unlabelled.retain(|row| !row.text.trim().is_empty() && !reserved.contains(&text_key(&row.text)));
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

fn set_name(file: &Path) -> String {
    let named = file
        .parent()
        .filter(|folder| file.file_stem().is_some_and(|stem| stem == "train") && folder.file_name().is_some());
    named.unwrap_or(file).file_name().unwrap_or_default().to_string_lossy().into()
}

fn read(files: &[PathBuf], set: &SetRecipe, options: &Options) -> Result<Vec<Row>> {
    let mut rows: Vec<Row> = Vec::new();
    for (index, file) in files.iter().enumerate() {
        let mut more = read_all(file, &Options { labelled: set.teacher.is_none(), ..options.clone() })?;
        if let Some(teacher) = &set.teacher {
            crate::teacher::carry_labels(teacher, &mut more)?;
        }
        if let Some((table, column)) = &set.relabel {
            relabel(&mut more, file, table, column)?;
        }
        more.retain(|row| !row.text.trim().is_empty());
        ensure!(!more.is_empty(), "{} has no rows with text", file.display());
        more.iter_mut().for_each(|row| row.cells = Vec::new());
        if index == 0 || !set.join {
            rows.append(&mut more);
            continue;
        }
        let by_text: HashMap<&str, &Row> = more.iter().map(|row| (row.text.as_str(), row)).collect();
        for row in &mut rows {
            let Some(other) = by_text.get(row.text.as_str()) else { continue };
            (row.label, row.stars) = (row.label.take().or(other.label.clone()), row.stars.or(other.stars));
            if let Some(aspects) = &other.aspects {
                row.aspects.get_or_insert_default().extend(aspects.iter().cloned());
            }
        }
    }
    if let Some(label) = &set.label {
        rows.iter_mut().for_each(|row| row.label = Some(label.clone()));
    }
    labels::rename(&mut rows, &set.map);
    if set.tasks.contains(&Task::Sarcasm) {
        labels::settle_sarcasm(&mut rows, &set.tasks)?;
    }
    Ok(rows)
}

fn relabel(rows: &mut [Row], file: &Path, table: &Path, column: &str) -> Result<()> {
    let options = Options {
        text_column: Some("split".into()),
        label_column: Some(column.into()),
        labelled: true,
        ..Options::default()
    };
    let mut labels = read_all(table, &options)?;
    labels.retain(|label| file.file_stem().is_some_and(|split| *split == *label.text));
    ensure!(
        labels.len() == rows.len(),
        "{} has {} labels for the {} rows of {}",
        table.display(),
        labels.len(),
        rows.len(),
        file.display()
    );
    rows.iter_mut().zip(labels).for_each(|(row, label)| row.label = label.label);
    Ok(())
}

/// Makes stars labels, and spells labels that differ only in letter case as their first row does.
fn settle_labels<'a>(rows: impl Iterator<Item = &'a mut Row>, recipe: &Recipe) {
    let asked = recipe.questions.get(&Task::Sentiment);
    let wants_polarity = asked.is_some_and(|question| question.words.contains_key(labels::POLARITIES[0]));
    let fixed = recipe
        .questions
        .values()
        .flat_map(|question| question.words.keys().map(String::as_str))
        .chain([ABSENT, CONFLICT]);
    let mut spellings: HashMap<String, String> = fixed.map(|label| (label.to_lowercase(), label.into())).collect();
    for row in rows {
        // Three stars mean "so-so" more often than "no opinion", so they teach no polarity.
        let name = |stars: u8| {
            if wants_polarity {
                (stars != 3).then(|| labels::polarity_name(labels::star_polarity(stars)).into())
            } else {
                Some(stars.to_string())
            }
        };
        row.label = row.label.take().or_else(|| row.stars.and_then(name));
        for label in labels::labels_mut(row) {
            *label = spellings.entry(label.to_lowercase()).or_insert_with(|| label.clone()).clone();
        }
    }
}

/// The same share of each label's distinct texts. The choice follows a hash of the text, so row order does not matter.
fn hold_out(rows: &[Row], recipe: &Recipe) -> Vec<Row> {
    let mut by_label: BTreeMap<Option<&str>, BTreeMap<(u32, String), &Row>> = BTreeMap::new();
    for row in rows {
        let key = text_key(&row.text);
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
