//! `undertone teach`.

use std::path::PathBuf;

use anyhow::Result;
use undertone::taught::{Labels, Teaching};
use undertone::{Model, Post, Taught};
use undertone_data::{Row, posts};
use undertone_nets::Backend;
use undertone_train::files::atomic;
use undertone_train::parallel::in_parallel;
use undertone_train::scoring::eval::labelled;

use crate::args::{BackendName, Teach};
use crate::models;
use crate::terminal::{print, printable, tell};

/// With fewer examples than this, a label is named as one that needs more.
const FEW_EXAMPLES: usize = 3;

pub fn run(args: &Teach) -> Result<()> {
    let inputs: Vec<_> = args.files.iter().chain(&args.engine.model).map(PathBuf::as_path).collect();
    atomic::refuse_overwriting(&[&args.output], &inputs)?;
    let rows = labelled(&args.labelled.read(&args.files)?, &args.labelled.map.iter().cloned().collect());
    let rows: Vec<_> = rows.iter().filter(|row| row.label.is_some()).collect();
    let labels = Labels::new(rows.iter().map(|row| row.label.as_deref().unwrap_or_default()))?;
    let rare = labels.rarer_than(FEW_EXAMPLES).collect::<Vec<_>>().join(", ");
    let path = args.engine.model.as_deref();
    let Teaching { classifier, accuracy, skipped, .. } = match args.engine.backend {
        BackendName::Cpu => teach(&models::on_all_cores(path)?, labels, &rows),
        BackendName::Gpu => teach(&models::on_gpu(path)?, labels, &rows),
    }?;
    if let Some(&first) = skipped.first() {
        let (count, line) = (skipped.len(), rows[first].line);
        tell(&format!("left out {count} rows that are empty or in a language that the model lacks, first at {line}"));
    }
    if !rare.is_empty() {
        tell(&format!("these labels have fewer than {FEW_EXAMPLES} examples, and five are advised: {rare}"));
    }
    let (labels, examples) = (classifier.labels.len(), rows.len() - skipped.len());
    atomic::write(&args.output, &Taught::from(classifier).to_bytes()?)?;
    print(&format!(
        "Learned {labels} labels from {examples} examples. Cross-validated accuracy: {:.1}%",
        100.0 * accuracy
    ));
    print(&printable(&format!("Wrote {}.", args.output.display())));
    Ok(())
}

fn teach<B: Backend>(model: &Model<B>, labels: Labels, rows: &[&Row]) -> Result<Teaching>
where
    Model<B>: Sync,
{
    model.require("classify")?;
    let results = in_parallel(rows, |at| Ok(posts::words(rows[at])), async |posts: &[Post]| model.embed(posts).await)?;
    let embeddings: Vec<_> = results.into_iter().map(|result| result.embedding).collect();
    Ok(pollster::block_on(model.teach(labels, &embeddings))?)
}
