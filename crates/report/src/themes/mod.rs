//! Finds the themes of the clauses that complain, or of those that praise.
//!
//! Themes are learned from a sample of bounded size. Every clause is then compared with each theme once, so the work
//! grows linearly.

mod group;
mod grouping;
mod naming;
mod space;
mod vocabulary;

use std::collections::BTreeMap;

use undertone::{Clause, Finding, Tone};

use crate::quotes::Candidate;
use group::{Group, Member, Theme, merge_twins};
use space::Space;

/// The most clauses that themes are learned from.
const SAMPLE: usize = 2500;
/// The most themes of one tone.
const MOST_THEMES: usize = 20;

/// A clause with its row.
#[derive(Clone, Copy)]
struct Said<'a> {
    row: usize,
    clause: &'a Clause,
    /// Whether its review is in another language than most of the file, which the report's reader may not know.
    is_foreign: bool,
}

/// A theme, before it is counted.
pub(crate) struct Cluster<'a> {
    pub name: String,
    /// In order.
    pub rows: Vec<usize>,
    pub quotable: Vec<Candidate<'a>>,
}

/// The themes of one tone, the largest first. The findings come in the order of their rows.
pub(crate) fn find<'a>(findings: impl Iterator<Item = (usize, &'a Finding)> + Clone, tone: Tone) -> Vec<Cluster<'a>> {
    let main = main_language(findings.clone().map(|(_, finding)| finding));
    let all = findings.flat_map(|(row, finding)| {
        let is_foreign = finding.legibility.language.as_deref() != main;
        finding.clauses.iter().map(move |clause| Said { row, clause, is_foreign })
    });
    let all: Vec<_> = all.filter(|said| said.clause.tone == tone).collect();
    let sample = sample(&all);
    let space = Space::new(&sample);
    let centres = grouping::centres(&sample, &space);

    let mut members = vec![Vec::new(); centres.len()];
    for &said in &all {
        for (index, closeness) in grouping::joined(&space.place(said.clause), &centres) {
            members[index].push(Member { said, closeness });
        }
    }
    let fewest = grouping::fewest_rows(&sample);
    let groups = members.into_iter().map(Group::new).filter(|it| it.rows.len() >= fewest);

    let mut clusters: Vec<Cluster> = Vec::new();
    for Theme { parts, rows } in merge_twins(groups.collect()).into_iter().take(MOST_THEMES) {
        let taken: Vec<_> = clusters.iter().map(|cluster| cluster.name.as_str()).collect();
        let name = naming::name(&parts[0].members, &taken);
        let quotable = parts.iter().flat_map(|part| &part.members).map(Member::candidate).collect();
        clusters.push(Cluster { name, rows, quotable });
    }
    clusters
}

fn main_language<'a>(findings: impl Iterator<Item = &'a Finding>) -> Option<&'a str> {
    let mut counts = BTreeMap::new();
    for language in findings.filter_map(|finding| finding.legibility.language.as_deref()) {
        *counts.entry(language).or_insert(0) += 1;
    }
    counts.into_iter().max_by_key(|&(_, count)| count).map(|(language, _)| language)
}

/// Knuth's selection sampling, from a fixed seed. It keeps the clauses' order.
fn sample<'a>(all: &[Said<'a>]) -> Vec<Said<'a>> {
    let (mut rng, mut sample) = (fastrand::Rng::with_seed(0), Vec::new());
    for (index, &said) in all.iter().enumerate() {
        if (rng.u32(..(all.len() - index) as u32) as usize) < SAMPLE - sample.len() {
            sample.push(said);
        }
    }
    sample
}
