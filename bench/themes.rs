//! Scores a report's themes on the model-labelled files of `bench/themes`, beside ten k-means clusters:
//! `cargo run --release -p undertone-report --example themes -- DATA dev|test [MODEL]`.
//!
//! A file's score is the mean, over its five commonest topics, of the F1 of the theme that matches the topic's rows best.

#[path = "../tests/support/shipped.rs"]
mod shipped;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::error::Error;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use undertone::{Finding, Model, Options, Post, Tone, dot, unit};
use undertone_cpu::Cpu;
use undertone_report::{Report, Review};

type Result<T> = std::result::Result<T, Box<dyn Error>>;
type Rows = BTreeSet<usize>;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const CLUSTERS: usize = 10;
/// The baseline is the mean over this many random starts.
const STARTS: u64 = 10;

/// The first line of a file of labels.
#[derive(Deserialize)]
struct Header {
    file: PathBuf,
    polarity: Tone,
}

#[derive(Deserialize)]
struct Labels {
    id: String,
    topics: Vec<String>,
}

#[derive(Deserialize)]
struct Text {
    id: String,
    text: String,
    title: Option<String>,
}

/// The labelled posts, and the rows of their five commonest topics.
fn read(labels: &Path, data: &Path) -> Result<(Tone, Vec<Post>, Vec<Rows>)> {
    let labels = std::fs::read_to_string(labels)?;
    let header: Header = serde_json::from_str(labels.lines().next().unwrap_or_default())?;
    let path = data.join(&header.file);
    let mut texts = HashMap::new();
    for line in std::fs::read_to_string(&path).map_err(|cause| format!("{}: {cause}", path.display()))?.lines() {
        let Text { id, text, title } = serde_json::from_str(line)?;
        texts.insert(id, Post { text, title, ..Post::default() });
    }
    let (mut posts, mut topics) = (Vec::new(), BTreeMap::<String, Rows>::new());
    for (row, line) in labels.lines().skip(1).enumerate() {
        let labels: Labels = serde_json::from_str(line)?;
        posts.push(texts.remove(&labels.id).ok_or(format!("{} has no row {}", path.display(), labels.id))?);
        labels.topics.into_iter().for_each(|topic| _ = topics.entry(topic).or_default().insert(row));
    }
    let mut topics: Vec<_> = topics.into_values().collect();
    topics.sort_by_key(|rows| std::cmp::Reverse(rows.len()));
    topics.truncate(5);
    Ok((header.polarity, posts, topics))
}

fn mean(values: &[f32]) -> f32 {
    values.iter().sum::<f32>() / values.len() as f32
}

fn score(topics: &[Rows], themes: &[Rows]) -> f32 {
    let f1 = |a: &Rows, b: &Rows| 200.0 * a.intersection(b).count() as f32 / (a.len() + b.len()) as f32;
    let best = |topic| themes.iter().map(|theme| f1(topic, theme)).fold(0.0, f32::max);
    mean(&topics.iter().map(best).collect::<Vec<_>>())
}

fn centre<'a>(points: impl Iterator<Item = &'a Vec<f32>> + Clone, width: usize) -> Vec<f32> {
    let count = points.clone().count().max(1) as f32;
    (0..width).map(|at| points.clone().map(|point| point[at]).sum::<f32>() / count).collect()
}

/// Each unit point's cluster: Lloyd's steps by cosine, from a k-means++ start.
fn k_means(points: &[Vec<f32>], seed: u64) -> Vec<usize> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let nearest = |point: &[f32], centres: &[Vec<f32>]| {
        let cosines = centres.iter().map(|centre| dot(point, centre)).enumerate();
        cosines.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((0, 0.0))
    };
    let mut centres = Vec::new();
    while centres.len() < CLUSTERS {
        let distances: Vec<_> = points.iter().map(|point| 1.0 - nearest(point, &centres).1).collect();
        let mut left = rng.f32() * distances.iter().sum::<f32>();
        let is_drawn = |distance: &f32| {
            left -= distance;
            left <= 0.0
        };
        centres.push(points[distances.iter().position(is_drawn).unwrap_or(0)].clone());
    }
    let mut clusters = Vec::new();
    for _ in 0..20 {
        clusters = points.iter().map(|point| nearest(point, &centres).0).collect();
        for (index, old) in centres.iter_mut().enumerate() {
            let own = points.iter().zip(&clusters).filter(|(_, cluster)| **cluster == index).map(|(point, _)| point);
            *old = unit(centre(own.collect::<Vec<_>>().into_iter(), old.len())).unwrap_or(old.clone());
        }
    }
    clusters
}

/// The score of k-means on the centred embeddings of the clauses that have the tone, each embedded alone.
fn baseline(model: &Model<Cpu>, findings: &[Finding], tone: Tone, topics: &[Rows]) -> Result<f32> {
    let clauses = findings.iter().enumerate().flat_map(|(row, it)| it.clauses.iter().map(move |clause| (row, clause)));
    let toned = clauses.filter(|(_, clause)| clause.tone == tone && clause.strength > 0.5);
    let (rows, posts): (Vec<_>, Vec<_>) =
        toned.map(|(row, clause)| (row, Post { text: clause.excerpt.text.clone(), ..Post::default() })).unzip();
    let embedded = rows.into_iter().zip(pollster::block_on(model.embed(&posts))?);
    let (rows, points): (Vec<_>, Vec<_>) = embedded.filter_map(|(row, it)| Some((row, it.ok()?.embedding?))).unzip();
    let middle = centre(points.iter(), model.spec().encoder.hidden_size);
    let centred = |point: &Vec<f32>| unit(point.iter().zip(&middle).map(|(a, b)| a - b).collect()).unwrap_or_default();
    let points: Vec<_> = points.iter().map(centred).collect();
    let start = |seed| {
        let mut themes = vec![Rows::new(); CLUSTERS];
        k_means(&points, seed).into_iter().zip(&rows).for_each(|(cluster, &row)| _ = themes[cluster].insert(row));
        score(topics, &themes)
    };
    Ok(mean(&(0..STARTS).map(start).collect::<Vec<_>>()))
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [data, split, model @ ..] = &arguments[..] else { return Err("the arguments: DATA dev|test [MODEL]".into()) };
    let model = match model.first() {
        Some(path) => Model::open(&std::fs::read(path)?, Cpu::default())?,
        None => shipped::model(Cpu::default()),
    };
    let files = std::fs::read_dir(format!("{ROOT}/bench/themes"))?.map(|entry| Ok(entry?.path()));
    let (mut ours, mut baselines) = (Vec::new(), Vec::new());
    println!("| file | themes | their F1 | k-means |\n| --- | --- | --- | --- |");
    for file in files.collect::<Result<BTreeSet<_>>>()? {
        let name = file.file_stem().unwrap_or_default().to_string_lossy();
        let Some(name) = name.strip_prefix(&format!("{split}-")) else { continue };
        let (tone, posts, topics) = read(&file, data.as_ref())?;
        let findings = pollster::block_on(model.findings(&posts, Options::default()))?;
        let findings = findings.into_iter().collect::<undertone::Result<Vec<_>>>()?;
        let reviews = findings.iter().map(|it| Ok(Review { finding: it.clone(), date: None, group: None }));
        let report = Report::new(&reviews.collect::<Vec<_>>(), &[])?;
        let themes = if tone == Tone::Positive { report.praise } else { report.themes };
        let themes: Vec<Rows> = themes.into_iter().map(|theme| theme.rows.into_iter().collect()).collect();
        let (own, other) = (score(&topics, &themes), baseline(&model, &findings, tone, &topics)?);
        println!("| {name} | {} | {own:.1} | {other:.1} |", themes.len());
        ours.push(own);
        baselines.push(other);
    }
    println!("| mean | | {:.1} | {:.1} |", mean(&ours), mean(&baselines));
    Ok(())
}
