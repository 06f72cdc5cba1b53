//! Runs one of a model's verbs over many rows.

use anyhow::{Context, Result};
use rayon::prelude::*;
use undertone::Post;
use undertone_data::Row;

/// A verb's result for each row, on all cores. `post` takes the row's index, so that few pictures are decoded at once.
pub fn in_parallel<T: Send>(
    rows: &[&Row],
    post: impl Fn(usize) -> undertone::Result<Post> + Sync,
    verb: impl AsyncFn(&[Post]) -> undertone::Result<Vec<undertone::Result<T>>> + Sync,
) -> Result<Vec<T>> {
    let chunk = |indices: Vec<usize>| {
        let line = |index: usize| move || format!("line {}", rows[index].line);
        let posts = indices.iter().map(|&index| post(index).with_context(line(index))).collect::<Result<Vec<_>>>()?;
        let results = pollster::block_on(verb(&posts))?.into_iter().zip(indices);
        results.map(|(result, index)| result.with_context(line(index))).collect::<Result<Vec<_>>>()
    };
    Ok((0..rows.len())
        .into_par_iter()
        .chunks(32)
        .map(chunk)
        .collect::<Result<Vec<_>>>()?
        .into_iter()
        .flatten()
        .collect())
}
