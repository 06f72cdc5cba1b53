//! What twenty marks do to a topic's F1 on the other rows, for the files that `bench/marks.jsonl` lists:
//! `cargo run --release -p undertone-report --example marks -- DATA dev|test`.

#[path = "../tests/support/shipped.rs"]
mod shipped;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::error::Error;
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use undertone::{AspectQuery, Options, Post, Taught};
use undertone_cpu::Cpu;
use undertone_report::{Findings, Lesson, Report, Review};

type Result<T> = std::result::Result<T, Box<dyn Error>>;
type Rows = BTreeSet<usize>;

const MOST_ROWS: usize = 600;
const MARKS: usize = 20;
/// A topic with fewer complaints is left out.
const FEWEST_COMPLAINTS: usize = 15;
/// Below this F1 a topic is weak, and from that one on it is good.
const WEAK: f32 = 55.0;
const GOOD: f32 = 60.0;

#[derive(Deserialize)]
struct Listing {
    split: String,
    file: String,
    /// A file of `bench/themes`, where the rows have no topics of their own.
    labels: Option<String>,
    /// The name by which each is asked.
    topics: BTreeMap<String, String>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Line {
    id: String,
    text: String,
    aspects: Vec<Aspect>,
    topics: Vec<String>,
}

#[derive(Clone, Deserialize)]
struct Aspect {
    term: String,
    label: String,
}

fn lines<T: DeserializeOwned>(bytes: Vec<u8>, skipped: usize) -> Result<Vec<T>> {
    Ok(String::from_utf8(bytes)?
        .lines()
        .skip(skipped)
        .map(serde_json::from_str)
        .collect::<std::result::Result<_, _>>()?)
}

/// Each row's text, with the topics that it complains of.
fn read(listing: &Listing, data: &Path) -> Result<Vec<Line>> {
    let rows: Vec<Line> = lines(std::fs::read(data.join(&listing.file))?, 0)?;
    let Some(labels) = &listing.labels else {
        let complaints =
            |row: &Line| row.aspects.iter().filter(|it| it.label == "negative").map(|it| it.term.clone()).collect();
        return Ok(rows.into_iter().take(MOST_ROWS).map(|row| Line { topics: complaints(&row), ..row }).collect());
    };
    let texts: HashMap<_, _> = rows.into_iter().map(|row| (row.id, row.text)).collect();
    Ok(lines(shipped::read(labels), 1)?
        .into_iter()
        .map(|row: Line| Line { text: texts[&row.id].clone(), ..row })
        .collect())
}

fn f1(found: &Rows, right: &Rows, left_out: &Rows) -> f32 {
    let (found, right) = (found - left_out, right - left_out);
    200.0 * (&found & &right).len() as f32 / (found.len() + right.len()).max(1) as f32
}

/// One topic of one file.
struct Trial<'a> {
    findings: Findings<'a>,
    report: &'a Report,
    topic: &'a str,
    right: Rows,
}

impl Trial<'_> {
    fn taught(&self, marked: &Rows, volunteered: bool) -> Taught {
        let lesson =
            |&row| Lesson::Topic { row, topic: self.topic.into(), complains: self.right.contains(&row), volunteered };
        self.findings.learn(&Taught::default(), &marked.iter().map(lesson).collect::<Vec<_>>())
    }

    fn found(&self, taught: &Taught) -> Rows {
        let mut report = self.report.clone();
        report.apply(self.findings, taught);
        report
            .topics
            .into_iter()
            .filter(|it| it.complaints.name == self.topic)
            .flat_map(|it| it.complaints.rows)
            .collect()
    }

    /// The F1 at the start; its gain on the other rows, and on all, from the rows that are offered; and its gain on the
    /// other rows for a reader who only strikes wrong ones off the list.
    fn run(&self) -> [f32; 4] {
        let (none, mut offered) = (Rows::new(), Rows::new());
        for _ in 0..MARKS {
            offered.extend(self.findings.most_telling(&self.taught(&offered, false), Some(self.topic)));
        }
        let before = self.found(&Taught::default());
        let wrong: Rows = before.difference(&self.right).copied().take(MARKS).collect();
        let (answered, struck) = (self.found(&self.taught(&offered, false)), self.found(&self.taught(&wrong, true)));
        let gain = |after, left_out| f1(after, &self.right, left_out) - f1(&before, &self.right, left_out);
        [f1(&before, &self.right, &none), gain(&answered, &offered), gain(&answered, &none), gain(&struck, &wrong)]
    }
}

fn summarise(name: &str, trials: Vec<&[f32; 4]>) {
    let cell = |column: usize| {
        let values = trials.iter().map(|trial| trial[column]);
        format!("{:.1} ({:.1})", values.clone().sum::<f32>() / trials.len() as f32, values.fold(f32::MAX, f32::min))
    };
    println!("| {} {name} | {} |", trials.len(), [0, 1, 2, 3].map(cell).join(" | "));
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [data, split] = &arguments[..] else { return Err("the arguments: DATA dev|test".into()) };
    let (model, mut trials) = (shipped::model(Cpu::default()), Vec::new());
    for listing in lines::<Listing>(shipped::read("bench/marks.jsonl"), 0)?.iter().filter(|it| it.split == *split) {
        let (lines, topics): (_, Vec<_>) = (read(listing, data.as_ref())?, listing.topics.values().cloned().collect());
        let aspects = Some(topics.iter().cloned().map(AspectQuery::Name).collect());
        let posts: Vec<_> = lines
            .iter()
            .map(|it| Post { text: it.text.clone(), aspects: aspects.clone(), ..Post::default() })
            .collect();
        let found = pollster::block_on(model.findings(&posts, Options::default()))?.into_iter();
        let rows: Vec<_> = found.map(|it| Ok(Review { finding: it?, date: None, group: None })).collect();
        let report = &Report::new(&rows, &topics)?;
        for (key, topic) in &listing.topics {
            let right: Rows = (0..lines.len()).filter(|&row| lines[row].topics.contains(key)).collect();
            if right.len() >= FEWEST_COMPLAINTS {
                trials.push(Trial { findings: Findings { rows: &rows, topics: &topics }, report, topic, right }.run());
            }
        }
    }
    println!("| topics: mean (worst) | F1 | gain, other rows | gain, all rows | gain, other rows, striking off |");
    summarise("weak", trials.iter().filter(|trial| trial[0] < WEAK).collect());
    summarise("good", trials.iter().filter(|trial| trial[0] >= GOOD).collect());
    Ok(())
}
