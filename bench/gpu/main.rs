//! Checks and times both GPU paths, and prints one table. `npm run gpu-check` builds it; run it from the repository's root.

mod inference;
mod training;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Context, Result};

/// How long each thing is timed, at least.
const SECONDS: f64 = 3.0;

/// The table, printed row by row so that a crash leaves what came before.
#[derive(Default)]
struct Table {
    has_failed: bool,
}

impl Table {
    /// Prints what a step gives, or why it failed. A failed check may panic.
    fn row(&mut self, name: &str, step: impl FnOnce() -> Result<String>) {
        let outcome = catch_unwind(AssertUnwindSafe(step)).unwrap_or_else(|_| Err(anyhow::anyhow!("it panicked")));
        self.has_failed |= outcome.is_err();
        println!("| {name} | {} |", outcome.unwrap_or_else(|error| format!("FAILED: {error:#}")));
    }
}

/// The mean seconds of some work, after one run to warm up.
fn time(mut work: impl FnMut() -> Result<()>) -> Result<f64> {
    work()?;
    let (began, mut runs) = (Instant::now(), 0.0);
    while began.elapsed().as_secs_f64() < SECONDS {
        work()?;
        runs += 1.0;
    }
    Ok(began.elapsed().as_secs_f64() / runs)
}

fn main() -> Result<ExitCode> {
    let model = std::fs::read("models/core.safetensors").context("models/core.safetensors cannot be read")?;
    let mut table = Table::default();
    println!("| check | result |\n| --- | --- |");
    inference::check(&mut table, &model);
    training::check(&mut table, &model)?;
    Ok(if table.has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
