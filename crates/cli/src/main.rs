//! The `undertone` command.

mod args;
mod eval;
mod infer;
mod models;
mod output;
mod report;
mod reporting;
mod teach;
mod terminal;
mod train;

use std::process::ExitCode;

use clap::Parser;

use args::Command;
use infer::Verb;

/// Training allocates and frees large tensors at every step, which the system allocator answers with page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn parse_arguments() -> Command {
    Command::try_parse().unwrap_or_else(|error| {
        // The parser's message quotes the argument, which may be a file's name.
        if std::env::args_os().any(|argument| argument.to_string_lossy().contains(char::is_control)) {
            terminal::tell(&error.to_string());
            std::process::exit(error.exit_code());
        }
        error.exit()
    })
}

fn main() -> ExitCode {
    let result = match parse_arguments() {
        Command::Sentiment { input, sentences, explain } => infer::run(&input, Verb::Sentiment { sentences, explain }),
        Command::Aspects { input, aspects } => infer::run(&input, Verb::Aspects(aspects)),
        Command::Sarcasm { input, history } => {
            history.read(&input.reading).and_then(|histories| infer::run(&input, Verb::Sarcasm(histories)))
        }
        Command::Embed { input } => infer::run(&input, Verb::Embed),
        Command::Teach(args) => teach::run(&args),
        Command::Classify { input, taught } => {
            models::open_taught(&taught).and_then(|taught| infer::run(&input, Verb::Classify(taught.into())))
        }
        Command::Report(args) => reporting::run(&args),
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
            terminal::tell(&format!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}
