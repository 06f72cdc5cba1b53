//! Learns the centres of themes from a sample of clauses. The data decide how many there are.

use kodama::{Dendrogram, LinkageState, MethodChain};
use undertone::{add, dot};

use super::Said;
use super::space::{Space, with_length};

/// Two clusters are joined while the mean product of their clauses' points is at least this. Unrelated ones have 0.
const ALIKE: f32 = 0.04;
/// A cluster that holds more of the clauses must be more alike, by this much for all of them. That splits a broad theme,
/// but only where there are many clauses to tell its parts by.
const ALIKE_BY_SHARE: f32 = 0.12;
const MANY_CLAUSES: usize = 400;
/// A clause belongs to a theme with whose centre its point has at least this product.
const BELONGS: f32 = 0.22;
/// Of those, it belongs only to the ones that reach this share of its best product.
const RUNNER_UP: f32 = 0.5;
/// A theme has at least one in this many of the rows that have a clause of its tone.
const SMALLEST_SHARE: usize = 100;

/// The fewest of a sample's rows that make a theme.
pub(super) fn fewest_rows(sample: &[Said]) -> usize {
    let rows = sample.chunk_by(|a, b| a.row == b.row).count();
    (rows / SMALLEST_SHARE).max(if rows < 20 { 2 } else { 3 })
}

/// The index of each centre that a point belongs to, with their cosine.
pub(super) fn joined(point: &[f32], centres: &[Vec<f32>]) -> impl Iterator<Item = (usize, f32)> {
    let length = dot(point, point).sqrt();
    let products: Vec<_> = centres.iter().map(|centre| dot(point, centre)).collect();
    let least = products.iter().fold(BELONGS, |least, product| least.max(RUNNER_UP * product));
    products
        .into_iter()
        .enumerate()
        .filter(move |&(_, product)| product >= least)
        .map(move |(index, product)| (index, product / length))
}

/// Unit vectors: the mean of each large cluster, moved once to the mean of all the clauses that belong to it.
pub(super) fn centres(sample: &[Said], space: &Space) -> Vec<Vec<f32>> {
    let points: Vec<_> = sample.iter().map(|said| space.place(said.clause)).collect();
    let cluster_of = clusters(sample, &points);
    let (mut sums, mut rows) = (vec![Vec::new(); 2 * sample.len()], vec![Vec::new(); 2 * sample.len()]);
    for ((said, point), &cluster) in sample.iter().zip(&points).zip(&cluster_of) {
        add(&mut sums[cluster], point, 1.0);
        if rows[cluster].last() != Some(&said.row) {
            rows[cluster].push(said.row);
        }
    }
    let fewest = fewest_rows(sample);
    let large = sums.into_iter().zip(rows).filter(|(_, rows)| rows.len() >= fewest);
    let first: Vec<_> = large.map(|(sum, _)| with_length(sum, 1.0)).collect();

    let mut sums = vec![Vec::new(); first.len()];
    for point in &points {
        joined(point, &first).for_each(|(index, _)| add(&mut sums[index], point, 1.0));
    }
    sums.into_iter().map(|sum| with_length(sum, 1.0)).collect()
}

/// Agglomerative clustering by average linkage. Gives each clause a number below twice their count.
fn clusters(sample: &[Said], points: &[Vec<f32>]) -> Vec<usize> {
    let count = points.len();
    let mut distances = Vec::with_capacity(count * count / 2);
    for a in 0..count {
        // The clauses of one review resemble each other whatever they say, so that is no evidence.
        let likeness = |b: usize| if sample[a].row == sample[b].row { 0.0 } else { dot(&points[a], &points[b]) };
        distances.extend((a + 1..count).map(|b| 1.0 - likeness(b)));
    }
    let mut tree = Dendrogram::new(count);
    kodama::nnchain_with(&mut LinkageState::new(), &mut distances, count, MethodChain::Average, &mut tree);
    // Step `i` makes cluster `count + i`. From the last step taken down, each part gets the number of its whole.
    let mut numbers: Vec<usize> = (0..2 * count).collect();
    for (index, step) in tree.steps().iter().enumerate().rev() {
        let whole = numbers[count + index];
        let is_part = whole != count + index;
        if is_part
            || 1.0 - step.dissimilarity >= ALIKE + ALIKE_BY_SHARE * step.size as f32 / count.max(MANY_CLAUSES) as f32
        {
            (numbers[step.cluster1], numbers[step.cluster2]) = (whole, whole);
        }
    }
    numbers.truncate(count);
    numbers
}
