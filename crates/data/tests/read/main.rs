//! Reads small files through the public API.

mod aspects;
mod cases;
mod columns;
mod dates;
mod exports;
mod fuzz;
mod headers;
mod json_and_lines;
mod round_trip;
mod tables;
mod workbooks;

use std::cell::RefCell;

use undertone_data::{Document, Error, Options, Reader, Row};

thread_local!(static NOTES: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) });

fn column(name: &str) -> Options {
    Options { text_column: Some(name.into()), ..Options::default() }
}

/// One of the files in `tests/cases/files`.
fn case(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../../tests/cases/files/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn document(name: &str, content: impl AsRef<[u8]>) -> Document {
    Document::read(content.as_ref().into(), name, &Options::default()).unwrap()
}

/// What the reader tells its user about a file, without the file's name.
fn notes(name: &str, content: impl AsRef<[u8]>, options: &Options) -> Vec<String> {
    let notify = |note: &str| NOTES.with_borrow_mut(|notes| notes.push(note.split_once(": ").unwrap().1.into()));
    read(name, content, &Options { notify: Some(notify), ..options.clone() });
    NOTES.take()
}

fn labelled() -> Options {
    Options { labelled: true, ..Options::default() }
}

/// Every row and error of a file, including an error from opening it.
fn read(name: &str, content: impl AsRef<[u8]>, options: &Options) -> Vec<Result<Row, Error>> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, content).unwrap();
    Reader::open(&path, options).map_or_else(|error| vec![Err(error)], Iterator::collect)
}

/// A row as `title|text=label*stars[term span label]`; an error as `bad LINE` if reading goes on, else as `fatal LINE`.
fn show(row: &Result<Row, Error>) -> String {
    let row = match row {
        Ok(row) => row,
        Err(error) => return format!("{} {}", if error.is_row() { "bad" } else { "fatal" }, error.line().unwrap_or(0)),
    };
    let mut shown = row.title.as_ref().map_or(row.text.clone(), |title| format!("{title}|{}", row.text));
    shown.extend(row.label.iter().map(|label| format!("={label}")));
    shown.extend(row.stars.iter().map(|stars| format!("*{stars}")));
    for aspect in row.aspects.iter().flatten() {
        let span = aspect.span.as_ref().map(|span| format!("{span:?}"));
        let parts: Vec<_> = [Some(aspect.term.clone()), span, aspect.label.clone()].into_iter().flatten().collect();
        shown += &format!("[{}]", parts.join(" "));
    }
    shown
}

/// Reads each `(file name, content, rows)` and reports every case that fails.
#[track_caller]
fn check(options: &Options, cases: &[(&str, &str, &[&str])]) {
    let failed = cases.iter().filter_map(|(name, content, expected)| {
        let rows = read(name, content, options);
        let found: Vec<_> = rows.iter().map(show).collect();
        let error = rows.iter().find_map(|row| row.as_ref().err());
        (found != *expected).then(|| format!("{name} {content:?}: {found:?}, not {expected:?}; {error:?}"))
    });
    let failed: Vec<_> = failed.collect();
    assert!(failed.is_empty(), "{}", failed.join("\n"));
}

fn first_error(name: &str, content: impl AsRef<[u8]>, options: &Options) -> Error {
    read(name, content, options).into_iter().find_map(Result::err).expect("an error")
}
