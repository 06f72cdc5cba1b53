//! Carries labels across a parallel set: a model judges each translation, and the row takes its label.

use std::path::Path;

use anyhow::{Context, Result};
use undertone::{Model, Options, Post};
use undertone_cpu::Cpu;
use undertone_data::Row;

use crate::parallel::in_parallel;

/// Rows whose translation the teacher is less sure of are dropped.
const CONFIDENT: f32 = 0.8;

pub(crate) fn carry_labels(teacher: &Path, rows: &mut Vec<Row>) -> Result<()> {
    let bytes = std::fs::read(teacher).with_context(|| format!("could not read the teacher {}", teacher.display()))?;
    let model = Model::open(&bytes, Cpu::default())?;
    let post =
        |index: usize| Ok(Post { text: rows[index].context.first().cloned().unwrap_or_default(), ..Post::default() });
    let judge = async |posts: &[Post]| model.sentiment(posts, Options::default()).await;
    let results = in_parallel(&rows.iter().collect::<Vec<_>>(), post, judge)?;
    for (row, result) in rows.iter_mut().zip(results) {
        let confident = result.verdict.probabilities.iter().flatten().any(|(_, chance)| *chance >= CONFIDENT);
        row.label = confident.then_some(result.verdict.label);
    }
    rows.retain(|row| row.label.is_some());
    Ok(())
}
