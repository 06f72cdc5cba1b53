//! The `report` verb: reads a whole file, finds what each row says on all cores, and prints the report.

mod columns;
mod table;

use std::io::{IsTerminal, Write, stderr, stdout};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, ensure};
use rayon::prelude::*;
use undertone::{AspectQuery, Code, Error, Finding, Model, Options, Post, PostsAndErrors, Taught};
use undertone_data::{Reader, Row, posts};
use undertone_nets::Backend;
use undertone_report::{MAX_ROWS, Report, Review, check_limits, topics_to_ask};

use crate::args::{BackendName, ReportFormat, Reporting};
use crate::{models, terminal};

/// The rows that one task takes.
const CHUNK_ROWS: usize = 32;

pub fn run(args: &Reporting) -> Result<()> {
    let topics: Vec<String> = args.topics.iter().map(|topic| topic.trim().into()).collect();
    let taught = args.taught.as_deref().map(models::open_taught).transpose()?;
    let topics = taught.as_ref().map(|taught| topics_to_ask(&topics, taught)).unwrap_or(topics);
    let (rows, unit) = read(args)?;
    check_limits(rows.len(), &topics)?;
    let (dates, groups) = (columns::dates(&rows, unit, args.date_order), columns::groups(&rows));
    let findings = match args.engine.backend {
        BackendName::Cpu => find(&models::on_all_cores(args.engine.model.as_deref())?, &rows, &topics, taught.as_ref()),
        BackendName::Gpu => find(&models::on_gpu(args.engine.model.as_deref())?, &rows, &topics, taught.as_ref()),
    }?;
    let reviews = findings.into_iter().zip(dates).zip(groups);
    let reviews: Vec<_> =
        reviews.map(|((finding, date), group)| Ok(Review { finding: finding?, date, group })).collect();

    let place = |index: usize| rows[index].as_ref().map_or(String::new(), |row| format!("{unit} {}: ", row.line));
    let errors = reviews.iter().enumerate().filter_map(|(index, review)| Some((index, review.as_ref().err()?)));
    errors.clone().for_each(|(index, error)| terminal::tell(&format!("{}{error}", place(index))));

    let report = Report::taught(&reviews, &topics, taught.as_ref())?;
    let shown =
        match args.format.unwrap_or(if stdout().is_terminal() { ReportFormat::Table } else { ReportFormat::Json }) {
            ReportFormat::Table => table::show(&report, place),
            ReportFormat::Json => terminal::json(&report)?,
        };
    writeln!(stdout(), "{shown}")?;
    let failed = errors.count();
    ensure!(failed == 0, "{failed} of {} rows could not be judged; the report leaves them out", rows.len());
    Ok(())
}

/// The file's rows, up to one past the limit, and what their numbers count. A bad row keeps its place.
fn read(args: &Reporting) -> Result<(Vec<undertone::Result<Row>>, &'static str)> {
    let options = undertone_data::Options {
        date_column: args.date_column.clone(),
        group_column: args.group_column.clone(),
        ..args.reading.options()
    };
    let reader = Reader::open(&args.file, &options)?;
    let unit = reader.unit();
    let keep = |row: Result<Row, undertone_data::Error>| match row {
        Ok(row) => Ok(Ok(Row { cells: Vec::new(), ..row })),
        Err(error) if error.is_row() => Ok(Err(Error::new(Code::InvalidInput, error.to_string()))),
        Err(error) => Err(error),
    };
    Ok((reader.take(MAX_ROWS + 1).map(keep).collect::<Result<_, _>>()?, unit))
}

fn find<B: Backend>(
    model: &Model<B>,
    rows: &[undertone::Result<Row>],
    topics: &[String],
    taught: Option<&Taught>,
) -> Result<Vec<undertone::Result<Finding>>>
where
    Model<B>: Sync,
{
    model.require_report(!topics.is_empty())?;
    taught.map(|taught| model.require_taught(taught)).transpose()?;
    let aspects: Vec<_> = topics.iter().cloned().map(AspectQuery::Name).collect();
    let post = |row: &undertone::Result<Row>| {
        Ok(Post { aspects: Some(aspects.clone()), ..posts::words(row.as_ref().map_err(Clone::clone)?) })
    };
    let done = AtomicUsize::new(0);
    let chunks = rows.par_chunks(CHUNK_ROWS).map(|chunk| {
        let read: PostsAndErrors = chunk.iter().map(post).collect();
        let findings = pollster::block_on(model.findings(read.posts(), Options::default()))?;
        show_progress(&format!("{} of {} rows", done.fetch_add(chunk.len(), Ordering::Relaxed), rows.len()));
        Ok(read.merge(findings).collect::<Vec<_>>())
    });
    let chunks: undertone::Result<Vec<_>> = chunks.collect();
    show_progress("");
    Ok(chunks?.into_iter().flatten().collect())
}

/// Writes over the last line of a terminal.
fn show_progress(line: &str) {
    if stderr().is_terminal() {
        _ = write!(stderr(), "\r{line:24}\r");
    }
}
