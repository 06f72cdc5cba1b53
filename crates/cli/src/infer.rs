//! The inference verbs: rows stream in, are judged on all cores, and stream out in order.

use std::sync::mpsc;

use anyhow::{Result, bail, ensure};
use serde::Serialize;
use undertone::{AspectQuery, Aspects, Code, Error, Model, Options, Post, Sentiment};
use undertone_cpu::Cpu;
use undertone_data::{Reader, Row};
use undertone_gpu::Gpu;
use undertone_nets::Backend;

use crate::args::{BackendName, Input};
use crate::open_model;
use crate::output::Output;

/// One task takes the rows that are waiting, up to about this much text.
const CHUNK_BYTES: usize = 4096;

pub enum Verb {
    Sentiment { sentences: bool, explain: bool },
    Aspects(Option<Vec<String>>),
}

/// One row's result.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Answer {
    Sentiment(Sentiment),
    Aspects(Aspects),
    Failed { error: Error },
}

/// A row, and why it cannot be judged if it is bad.
type Item = (Row, Option<Error>);

pub fn run(input: &Input, verb: Verb) -> Result<()> {
    let path = input.model.as_deref();
    match input.backend {
        BackendName::Cpu => stream(input, verb, open_model(path, Cpu::default())?),
        BackendName::Gpu => {
            let gpu = pollster::block_on(Gpu::new())?;
            if let (name, true) = gpu.adapter() {
                eprintln!("{name} only emulates a GPU; --backend cpu is faster");
            }
            stream(input, verb, open_model(path, gpu)?)
        }
    }
}

fn stream<B: Backend + 'static>(input: &Input, verb: Verb, model: Model<B>) -> Result<()>
where
    Model<B>: Sync,
{
    model.require(if matches!(verb, Verb::Aspects(_)) { "aspects" } else { "sentiment" })?;
    let (sender, rows) = mpsc::sync_channel(256);
    let columns = if let Some(text) = &input.text {
        sender.send(Ok(Row { line: 1, text: text.clone(), cells: vec![text.clone()], ..Row::default() }))?;
        drop(sender);
        vec!["text".into()]
    } else {
        let mut reader = Reader::open(&input.file, &input.reading.options())?;
        let columns = reader.columns().to_vec();
        // Not joined: it may wait on standard input for ever after the output has closed.
        std::thread::spawn(move || reader.try_for_each(|row| sender.send(row).ok()));
        columns
    };
    let mut output = Output::new(input.format, &columns, &verb, model.info().labels)?;
    let (model, verb) = (&*Box::leak(Box::new(model)), &*Box::leak(Box::new(verb)));

    // Results are awaited in the order that their tasks began. The queue's bound keeps memory flat.
    let (tasks, queue) = mpsc::sync_channel(2 * rayon::current_num_threads());
    std::thread::spawn(move || {
        while let Some((items, fatal)) = next_chunk(&rows) {
            let (done, result) = mpsc::channel();
            rayon::spawn(move || _ = done.send((judge(model, verb, &items), items, fatal)));
            if tasks.send(result).is_err() {
                break;
            }
        }
    });
    let (mut count, mut failed) = (0, 0);
    for result in queue {
        let (answers, items, fatal) = result.recv()?;
        for ((row, unread), answer) in items.iter().zip(answers?) {
            if let Answer::Failed { error } = &answer {
                failed += 1;
                eprintln!("{}{error}", if unread.is_some() { String::new() } else { format!("line {}: ", row.line) });
            }
            output.write(row, &answer)?;
        }
        count += items.len();
        output.flush()?;
        if let Some(error) = fatal {
            bail!(error);
        }
    }
    ensure!(failed == 0, "{failed} of {count} rows could not be judged; each has an error in its place");
    Ok(())
}

/// Waits for one row and takes those behind it, with the error that ended the input if one did.
fn next_chunk(
    rows: &mpsc::Receiver<Result<Row, undertone_data::Error>>,
) -> Option<(Vec<Item>, Option<undertone_data::Error>)> {
    let (mut items, mut bytes) = (Vec::new(), 0);
    for row in [rows.recv().ok()?].into_iter().chain(rows.try_iter()) {
        let item = match row {
            Ok(row) => (row, None),
            Err(error) if error.is_row() => (
                Row { cells: error.cells().to_vec(), ..Row::default() },
                Some(Error::new(Code::InvalidInput, error.to_string())),
            ),
            Err(error) => return Some((items, Some(error))),
        };
        bytes += item.0.text.len() + 32;
        items.push(item);
        if bytes >= CHUNK_BYTES {
            break;
        }
    }
    Some((items, None))
}

fn judge(model: &Model<impl Backend>, verb: &Verb, items: &[Item]) -> undertone::Result<Vec<Answer>> {
    let post = |(row, _): &Item| {
        let aspects = match verb {
            Verb::Aspects(Some(names)) => {
                Some(names.iter().map(|name| AspectQuery::Name(name.trim().into())).collect())
            }
            _ => row.aspects.as_ref().map(|aspects| aspects.iter().map(undertone_train::eval::query).collect()),
        };
        Post { text: row.text.clone(), aspects }
    };
    let posts: Vec<_> = items.iter().map(post).collect();
    let results: Vec<_> = match *verb {
        Verb::Sentiment { sentences, explain } => {
            let results =
                pollster::block_on(model.sentiment(&posts, Options { sentences, explain, ..Options::default() }))?;
            results.into_iter().map(|result| result.map(Answer::Sentiment)).collect()
        }
        Verb::Aspects(_) => pollster::block_on(model.aspects(&posts, Options::default()))?
            .into_iter()
            .map(|result| result.map(Answer::Aspects))
            .collect(),
    };
    let answer = |((_, unread), result): (&Item, undertone::Result<Answer>)| {
        unread.clone().map_or(result, Err).unwrap_or_else(|error| Answer::Failed { error })
    };
    Ok(items.iter().zip(results).map(answer).collect())
}
