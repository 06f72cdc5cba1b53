//! The inference verbs: rows stream in, are judged on all cores, and stream out in order.

use std::path::Path;
use std::sync::{OnceLock, mpsc};

use anyhow::{Result, bail, ensure};
use same_file::Handle;
use serde::Serialize;
use undertone::{
    AspectQuery, Aspects, Classification, Code, Embedding, Error, Model, Options, Post, PostsAndErrors, Sarcasm,
    Sentiment, Taught,
};
use undertone_data::{Histories, Reader, Row, posts};
use undertone_nets::Upload;

use crate::args::{BackendName, Input};
use crate::output::Output;
use crate::{models, terminal};

/// One task takes the rows that are waiting, up to about this much text.
const CHUNK_BYTES: usize = 4096;
/// A picture counts as this much text.
const PICTURE_BYTES: usize = 1024;

pub enum Verb {
    Sentiment { sentences: bool, explain: bool },
    Aspects(Option<Vec<String>>),
    Sarcasm(Histories),
    Embed,
    Classify(Box<Taught>),
}

/// One row's result.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Answer {
    Sentiment(Sentiment),
    Aspects(Aspects),
    Sarcasm(Sarcasm),
    Embedding(Embedding),
    Classification(Classification),
    Failed { error: Error },
}

impl Answer {
    /// The language of the row's text.
    pub fn language(&self) -> Option<&str> {
        match self {
            Self::Sentiment(Sentiment { legibility, .. })
            | Self::Aspects(Aspects { legibility, .. })
            | Self::Sarcasm(Sarcasm { legibility, .. })
            | Self::Embedding(Embedding { legibility, .. })
            | Self::Classification(Classification { legibility, .. }) => legibility.language.as_deref(),
            Self::Failed { .. } => None,
        }
    }
}

/// A row, and why it cannot be judged if it is bad.
type Item = (Row, Option<Error>);

pub fn run(input: &Input, verb: Verb) -> Result<()> {
    ensure!(
        input.text.is_some() || !is_standard_output(&input.file),
        "the output goes into the file that is being read; write it to another"
    );
    let path = input.engine.model.as_deref();
    match input.engine.backend {
        BackendName::Cpu => stream(input, verb, models::on_all_cores(path)?),
        BackendName::Gpu => stream(input, verb, models::on_gpu(path)?),
    }
}

/// Whether results would be written into this file, to be read again as rows without end.
fn is_standard_output(file: &Path) -> bool {
    // Opening a named pipe would disturb it, and a terminal is rightly both input and output.
    let input = if file == Path::new("-") {
        Handle::stdin().ok()
    } else {
        file.is_file().then(|| Handle::from_path(file).ok()).flatten()
    };
    let is_file = |handle: &Handle| handle.as_file().metadata().is_ok_and(|metadata| metadata.is_file());
    input.filter(is_file).is_some_and(|input| Handle::stdout().is_ok_and(|output| output == input))
}

fn stream<B: Upload + Clone + 'static>(input: &Input, verb: Verb, model: Model<B>) -> Result<()>
where
    Model<B>: Sync,
{
    let mut labels = model.info().labels;
    match &verb {
        Verb::Sentiment { .. } => model.require("sentiment"),
        Verb::Aspects(_) => model.require("aspects"),
        Verb::Sarcasm(_) => models::extend(&model, models::SARCASM).and_then(|()| model.require("sarcasm")),
        Verb::Embed => model.require("embed"),
        Verb::Classify(taught) => {
            labels = taught.require_labels()?.answers().map(String::from).collect();
            model.require_taught(taught)
        }
    }?;
    let (sender, rows) = mpsc::sync_channel(256);
    let (columns, unit) = if let Some(text) = &input.text {
        let (image, context) = (input.image.clone(), input.context.clone());
        sender.send(Ok(Row {
            line: 1,
            text: text.clone(),
            image,
            context,
            cells: vec![text.clone()],
            ..Row::default()
        }))?;
        drop(sender);
        (vec!["text".into()], "line")
    } else {
        let mut reader = Reader::open(&input.file, &input.reading.options())?;
        let described = (reader.columns().to_vec(), reader.unit());
        // Not joined: it may wait on standard input for ever after the output has closed.
        std::thread::spawn(move || reader.try_for_each(|row| sender.send(row).ok()));
        described
    };
    let mut output = Output::new(input.format, &columns, &verb, labels, model.spec().encoder.hidden_size)?;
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
                let place = if unread.is_some() { String::new() } else { format!("{unit} {}: ", row.line) };
                terminal::tell(&format!("{place}{error}"));
            }
            output.write(row, &answer)?;
        }
        count += items.len();
        output.flush()?;
        if let Some(error) = fatal {
            bail!(error);
        }
    }
    output.flush()?;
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
        bytes += item.0.text.len()
            + item.0.title.as_ref().map_or(0, String::len)
            + if item.0.image.is_some() { PICTURE_BYTES } else { 32 };
        items.push(item);
        if bytes >= CHUNK_BYTES {
            break;
        }
    }
    Some((items, None))
}

fn post<B: Upload + Clone>(model: &Model<B>, verb: &Verb, row: &Row) -> undertone::Result<Post> {
    static PICTURE_ADD_ON: OnceLock<undertone::Result<()>> = OnceLock::new();
    let aspects = match verb {
        Verb::Sarcasm(histories) => return Ok(posts::comment(row, histories)),
        Verb::Embed | Verb::Classify(_) => return Ok(posts::words(row)),
        Verb::Aspects(Some(names)) => Some(names.iter().map(|name| AspectQuery::Name(name.trim().into())).collect()),
        _ => row.aspects.as_ref().map(|aspects| aspects.iter().map(posts::query).collect()),
    };
    if row.image.is_some() {
        PICTURE_ADD_ON.get_or_init(|| models::extend(model, models::PICTURE)).clone()?;
    }
    Ok(Post { aspects, ..posts::post(row)? })
}

fn judge<B: Upload + Clone>(model: &Model<B>, verb: &Verb, items: &[Item]) -> undertone::Result<Vec<Answer>> {
    fn wrap<T>(results: Vec<undertone::Result<T>>, answer: fn(T) -> Answer) -> Vec<undertone::Result<Answer>> {
        results.into_iter().map(|result| result.map(answer)).collect()
    }
    let read = |(row, unread): &Item| unread.clone().map_or_else(|| post(model, verb, row), Err);
    let read: PostsAndErrors = items.iter().map(read).collect();
    let posts = read.posts();
    let results = match *verb {
        Verb::Sentiment { sentences, explain } => {
            let options = Options { sentences, explain, ..Options::default() };
            wrap(pollster::block_on(model.sentiment(posts, options))?, Answer::Sentiment)
        }
        Verb::Aspects(_) => wrap(pollster::block_on(model.aspects(posts, Options::default()))?, Answer::Aspects),
        Verb::Sarcasm(_) => wrap(pollster::block_on(model.sarcasm(posts))?, Answer::Sarcasm),
        Verb::Embed => wrap(pollster::block_on(model.embed(posts))?, Answer::Embedding),
        Verb::Classify(ref taught) => wrap(pollster::block_on(model.classify(posts, taught))?, Answer::Classification),
    };
    Ok(read.merge(results).map(|result| result.unwrap_or_else(|error| Answer::Failed { error })).collect())
}
