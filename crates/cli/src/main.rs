//! The `undertone` command.

mod args;
mod eval;
mod infer;
mod output;
mod report;
mod train;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;
use undertone::Model;
use undertone_nets::Upload;

use args::Command;
use infer::Verb;

/// Training allocates and frees large tensors at every step, which the system allocator answers with page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

static BUILT_IN: &[u8] = include_bytes!("../../../models/core.safetensors");

/// Opens a model file, or the built-in model.
fn open_model<B: Upload>(path: Option<&Path>, backend: B) -> Result<Model<B>> {
    let Some(path) = path else { return Ok(Model::open(BUILT_IN, backend)?) };
    let open = || -> Result<_> {
        let mut bytes = Vec::new();
        let file = std::fs::File::open(path)?;
        undertone::file::check_size(file.metadata()?.len())?;
        std::io::Read::read_to_end(&mut &file, &mut bytes)?;
        Ok(Model::open(&bytes, backend)?)
    };
    open().with_context(|| format!("could not open the model {}", path.display()))
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Sentiment { input, sentences, explain } => infer::run(&input, Verb::Sentiment { sentences, explain }),
        Command::Aspects { input, aspects } => infer::run(&input, Verb::Aspects(aspects)),
        Command::Train(args) => train::train(*args),
        Command::Eval(args) => eval::run(&args),
        Command::Export(args) => train::export(&args),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        // The reader of a pipe has seen enough, as `head` does.
        Err(error)
            if error
                .downcast_ref::<std::io::Error>()
                .is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
