//! Labels that are kept apart from their texts, by each text's `id`. `docs/recipes.md` describes the file.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use undertone::ABSENT;
use undertone_data::{Aspect, Row};

/// The mark of a topic that a row may or may not speak of.
const UNSURE: &str = "unsure";

/// The names by which each topic is asked.
pub(crate) type TopicNames = BTreeMap<String, Vec<String>>;

/// A line of a file of texts.
#[derive(Deserialize)]
struct Text {
    #[serde(default)]
    id: String,
    text: String,
    lang: Option<String>,
    source: Option<String>,
}

/// A line of a file of labels.
#[derive(Deserialize)]
#[serde(untagged, expecting = "a list of topics, or a row's labels")]
enum Line {
    /// The topics that the following rows were all read for.
    List { list: String, names: TopicNames },
    Row {
        id: String,
        label: String,
        /// Those of the list that it speaks of. The others are absent.
        topics: Option<BTreeMap<String, String>>,
        terms: Option<Vec<Term>>,
    },
}

#[derive(Deserialize)]
struct Term {
    start: usize,
    end: usize,
    label: String,
    opinions: Option<Vec<[usize; 2]>>,
}

fn lines<T: DeserializeOwned>(file: &Path) -> Result<Vec<T>> {
    let text = std::fs::read_to_string(file).with_context(|| format!("could not read {}", file.display()))?;
    let place = |at: usize| move || format!("{}, line {}", file.display(), at + 1);
    text.lines().enumerate().map(|(at, line)| serde_json::from_str(line).with_context(place(at))).collect()
}

fn texts(files: &[PathBuf]) -> Result<impl Iterator<Item = Text>> {
    Ok(files.iter().map(|file| lines(file)).collect::<Result<Vec<_>>>()?.into_iter().flatten())
}

/// The texts of JSON Lines files, without those from some sources.
pub(crate) fn unlabelled(files: &[PathBuf], held_out: &[String]) -> Result<Vec<Row>> {
    let kept = texts(files)?.filter(|text| text.source.as_ref().is_none_or(|source| !held_out.contains(source)));
    Ok(kept.map(|Text { text, lang, .. }| Row { text, lang, ..Row::default() }).collect())
}

/// The list that a row's topics are from, if they are from one.
pub(crate) fn list_of(row: &Row) -> Option<&str> {
    Some(row.aspects.as_ref()?.first()?.term.split_once('\t')?.0)
}

/// The rows that `labels` name. A topic's term is its list's name, a tab and its key, and leads to its `names`.
pub(crate) fn labelled(files: &[PathBuf], labels: &[PathBuf], all_names: &mut TopicNames) -> Result<Vec<Row>> {
    let texts: HashMap<_, _> = texts(files)?.map(|text| (text.id.clone(), text)).collect();
    let mut rows = Vec::new();
    for file in labels {
        let (mut list_name, mut keys) = (String::new(), Vec::new());
        for (at, line) in lines(file)?.into_iter().enumerate() {
            let place = || format!("{}, line {}", file.display(), at + 1);
            match line {
                Line::List { list, names } => {
                    keys = names.keys().cloned().collect();
                    all_names.extend(names.into_iter().map(|(key, names)| (format!("{list}\t{key}"), names)));
                    list_name = list;
                }
                Line::Row { id, label, topics, terms } => {
                    let source = texts.get(&id).with_context(|| format!("{}: no text has the id {id:?}", place()))?;
                    let topics = topics.map(|marks| listed_topics(&list_name, &keys, &marks)).transpose();
                    let terms = terms.into_iter().flatten().map(|term| term.in_text(&source.text));
                    let mut aspects = terms.collect::<Result<Vec<_>>>().with_context(place)?;
                    aspects.extend(topics.with_context(place)?.into_iter().flatten());
                    let (text, lang) = (source.text.clone(), source.lang.clone());
                    rows.push(Row {
                        line: at + 1,
                        text,
                        lang,
                        label: Some(label),
                        aspects: Some(aspects),
                        ..Row::default()
                    });
                }
            }
        }
    }
    Ok(rows)
}

fn listed_topics(list: &str, keys: &[String], marks: &BTreeMap<String, String>) -> Result<Vec<Aspect>> {
    for key in marks.keys() {
        ensure!(keys.contains(key), "the list {list:?} has no topic {key:?}");
    }
    let topic = |key: &String| {
        let label = Some(marks.get(key).map_or(ABSENT, String::as_str)).filter(|label| *label != UNSURE);
        Aspect { term: format!("{list}\t{key}"), label: label.map(String::from), ..Aspect::default() }
    };
    Ok(keys.iter().map(topic).collect())
}

impl Term {
    fn in_text(self, text: &str) -> Result<Aspect> {
        let Self { start, end, label, opinions } = self;
        ensure!(start < end && end <= text.chars().count(), "{start}..{end} is no span of its text");
        Ok(Aspect {
            term: text.chars().take(end).skip(start).collect(),
            span: Some(start..end),
            label: Some(label),
            opinions: opinions.map(|spans| spans.into_iter().map(|[start, end]| start..end).collect()),
        })
    }
}
