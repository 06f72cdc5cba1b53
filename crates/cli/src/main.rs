//! The `undertone` command.

mod args;
mod eval;
mod infer;
mod models;
mod output;
mod report;
mod train;

use std::process::ExitCode;

use clap::Parser;

use args::Command;
use infer::Verb;

/// Training allocates and frees large tensors at every step, which the system allocator answers with page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Sentiment { input, sentences, explain } => infer::run(&input, Verb::Sentiment { sentences, explain }),
        Command::Aspects { input, aspects } => infer::run(&input, Verb::Aspects(aspects)),
        Command::Sarcasm { input, history } => {
            history.read(&input.reading).and_then(|histories| infer::run(&input, Verb::Sarcasm(histories)))
        }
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
