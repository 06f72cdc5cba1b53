//! Opens a file and hands it to the reader of its format.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::iter;
use std::path::{Path, PathBuf};

use crate::decode::{Decoder, Input};
use crate::error::{Error, Result};
use crate::lines::Lines;
use crate::{Format, Row, delimited, jsonl, semeval, twitter, xlsx};

/// How to read a file. The default finds everything from the file itself, and reads no answers.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The column or field that holds the text.
    pub text_column: Option<String>,
    /// The column or field that holds the answer; no other is then read as one.
    pub label_column: Option<String>,
    /// A WHATWG encoding label, such as `gb18030`. The default is UTF-8.
    pub encoding: Option<String>,
    /// Overrides what the extension and the content say.
    pub input_format: Option<Format>,
    /// The folder that pictures' paths are relative to. The default is the file's own.
    pub pictures: Option<PathBuf>,
    /// Whether rows are read as if they had no picture.
    pub no_pictures: bool,
    /// Whether answers are required and read, as for training and evaluation.
    pub labelled: bool,
}

/// An opened file of any format.
pub(crate) struct Source {
    columns: Vec<String>,
    rows: Box<dyn Iterator<Item = Result<Row>> + Send>,
}

impl Source {
    pub fn new(columns: Vec<String>, mut next: impl FnMut() -> Result<Option<Row>> + Send + 'static) -> Self {
        Self { columns, rows: Box::new(iter::from_fn(move || next().transpose())) }
    }

    pub fn empty() -> Self {
        Self::new(vec!["text".into()], || Ok(None))
    }
}

/// The rows of a file, in order. It goes on after an error for which [`Error::is_row`] holds, and ends after any other.
pub struct Reader {
    name: String,
    source: Source,
    labelled: bool,
    /// `None` if pictures are left out.
    pictures: Option<PathBuf>,
    ended: bool,
}

impl Reader {
    /// Opens a file, or standard input for `-`, and reads as much as it takes to know the columns.
    pub fn open(path: &Path, options: &Options) -> Result<Self, Error> {
        let stdin = path == Path::new("-");
        let name = if stdin { "standard input".into() } else { path.display().to_string() };
        let source = if stdin {
            open(Box::new(BufReader::new(io::stdin())), None, true, options)
        } else {
            File::open(path).map_err(Error::io).and_then(|file| {
                let live = !file.metadata().is_ok_and(|metadata| metadata.is_file());
                open(Box::new(BufReader::new(file)), Format::from_extension(path), live, options)
            })
        };
        let source = source.map_err(|error| error.into_fatal().in_file(&name))?;
        let folder = options.pictures.as_deref().or(path.parent()).unwrap_or(Path::new(""));
        let pictures = (!options.no_pictures).then(|| folder.into());
        Ok(Self { name, source, pictures, labelled: options.labelled, ended: false })
    }

    /// The names of [`Row::cells`]: a table's header, the first JSON object's keys, or `["text"]` for plain lines.
    pub fn columns(&self) -> &[String] {
        &self.source.columns
    }

    fn check(&self, mut row: Row) -> Result<Row> {
        row.image = self.pictures.as_ref().zip(row.image).map(|(folder, image)| folder.join(image));
        match self.labelled.then(|| row.check_answers()) {
            Some(Err(message)) => Err(Error::row(row.line, message, row.cells)),
            _ => Ok(row),
        }
    }
}

impl Iterator for Reader {
    type Item = Result<Row, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.ended {
            return None;
        }
        let row = self.source.rows.next()?.and_then(|row| self.check(row));
        self.ended = row.as_ref().is_err_and(|error| !error.is_row());
        Some(row.map_err(|error| error.in_file(&self.name)))
    }
}

/// Reads a whole file, stopping at the first bad row.
pub fn read_all(path: &Path, options: &Options) -> Result<Vec<Row>, Error> {
    Reader::open(path, options)?.collect()
}

fn open(mut input: Input, extension: Option<Format>, live: bool, options: &Options) -> Result<Source> {
    let workbook = Format::is_workbook(input.fill_buf().map_err(Error::io)?);
    if options.input_format.map_or(workbook, |format| format == Format::Xlsx) {
        return xlsx::open(input, options);
    }
    // Training waits for the whole input anyway.
    let mut lines = Lines::new(Decoder::new(input, options.encoding.as_deref())?, live && !options.labelled);
    if lines.peek(0)?.is_some_and(|line| line.text.contains('\0')) {
        let message = "this is not text; unpack a compressed file, or pass --encoding utf-16le for UTF-16";
        return Err(Error::fatal(1, message));
    }
    let format = options.input_format.map_or_else(|| Format::sniff(&mut lines, extension, options), Ok)?;
    match format {
        Format::Jsonl => jsonl::open(lines, options),
        Format::Csv | Format::Tsv => delimited::open(lines, format, options),
        Format::Xlsx => Err(Error::file("this is not an Excel workbook; name its format with --input-format")),
        Format::Lines => Ok(plain_lines(lines)),
        Format::Semeval => semeval::open(lines, options),
        Format::Twitter => twitter::open(lines, options),
    }
}

fn plain_lines(mut lines: Lines) -> Source {
    Source::new(vec!["text".into()], move || {
        let Some(line) = lines.next()? else { return Ok(None) };
        line.check()?;
        Ok(Some(Row { line: line.number, cells: vec![line.text.clone()], text: line.text, ..Row::default() }))
    })
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;

    /// The rest of a pipe, which has not been written yet.
    struct Pending;

    impl Read for Pending {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::other("the reader waited for more input"))
        }
    }

    #[test]
    fn a_pipe_yields_a_row_as_soon_as_it_arrives() {
        let cases = [
            ("a\n", None, "a"),
            ("Good\r\n", None, "Good"),
            ("{sigh} fine\n", None, "{sigh} fine"),
            ("Good, cheap, fast\n", None, "Good, cheap, fast"),
            ("Nice, comment\n", None, "Nice, comment"),
            ("I like $T$\n", None, "I like $T$"),
            ("{\"text\":\"Good\"}\n", None, "Good"),
            ("{\"q\":\"Good\"}\n", Some("q"), "Good"),
            ("id;Review\n1;Good\n", None, "Good"),
            ("sep=;\nid;text\n1;Good\n", None, "Good"),
            ("a,q\n1,\"Good,\nyes\"\n", Some("q"), "Good,\nyes"),
            ("q\nGood, yes\n", Some("q"), "Good, yes"),
        ];
        for (input, column, text) in cases {
            let options = Options { text_column: column.map(Into::into), ..Options::default() };
            let pipe = Box::new(BufReader::new(input.as_bytes().chain(Pending)));
            let row = open(pipe, None, true, &options).and_then(|mut source| source.rows.next().unwrap());
            assert_eq!(row.map(|row| row.text).map_err(|error| error.to_string()), Ok(text.into()), "{input:?}");
        }
    }
}
