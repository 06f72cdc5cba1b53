//! Streams a file's rows.

use std::fs::File;
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};

use crate::columns::Layout;
use crate::error::{Error, Result, quote};
use crate::formats::{self, Opened, Setting, Stream};
use crate::input::decode::Input;
use crate::{Format, Options, Row};

/// The rows of a file, in order. It goes on after an error for which [`Error::is_row`] holds, and ends after any other.
pub struct Reader {
    name: String,
    columns: Vec<String>,
    rows: Stream<Row>,
    /// What a row's number counts.
    unit: &'static str,
    sheet_column: Option<usize>,
    labelled: bool,
    /// `None` if pictures are left out.
    pictures: Option<PathBuf>,
    notify: Option<fn(&str)>,
    /// How many rows have been yielded.
    count: usize,
    /// The place of the first row without an answer, and how many there are.
    skipped: Option<(usize, usize)>,
    ended: bool,
}

impl Reader {
    /// Opens a file, or standard input for `-`, and reads as much as it takes to know the columns.
    pub fn open(path: &Path, options: &Options) -> Result<Self, Error> {
        if path == Path::new("-") {
            return Self::new(Box::new(BufReader::new(io::stdin())), path, Setting::Pipe, options);
        }
        let file = File::open(path).map_err(|error| Error::io(error).in_file(&path.display().to_string()))?;
        let setting = if file.metadata().is_ok_and(|it| it.is_file()) { Setting::File } else { Setting::Pipe };
        Self::new(Box::new(BufReader::new(file)), path, setting, options)
    }

    fn new(input: Input, path: &Path, setting: Setting, options: &Options) -> Result<Self> {
        let name = if path == Path::new("-") { "standard input".into() } else { path.display().to_string() };
        let failed = |error: Error| error.into_fatal().in_file(&name);
        let (mut unit, mut sheet_column) = ("line", None);
        let (columns, rows) =
            match formats::open(input, Format::from_extension(path), setting, options).map_err(failed)? {
                Opened::Rows { columns, rows } => (columns, rows),
                Opened::Table(table) => {
                    let mut layout = Layout::find(&table, options).map_err(failed)?;
                    if let Some((notify, note)) = options.notify.zip(layout.note(&table)) {
                        notify(&format!("{name}: {note}"));
                    }
                    (unit, sheet_column) = (table.origin.unit, table.origin.sheet_column);
                    (table.columns, Box::new(table.records.map(move |record| layout.row(record?))) as Stream<Row>)
                }
            };
        let folder = options.pictures.as_deref().or(path.parent()).unwrap_or(Path::new(""));
        Ok(Self {
            name,
            columns,
            rows,
            unit,
            sheet_column,
            labelled: options.labelled,
            pictures: (!options.no_pictures).then(|| folder.into()),
            notify: options.notify,
            count: 0,
            skipped: None,
            ended: false,
        })
    }

    /// The names of [`Row::cells`]: a table's header, the fields of the first JSON records, or `["text"]` for plain lines.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// What [`Row::line`] counts: "line", "row" or "record".
    pub fn unit(&self) -> &'static str {
        self.unit
    }

    /// `None` for a row that is skipped.
    fn check(&mut self, mut row: Row) -> Result<Option<Row>> {
        row.image = self.pictures.as_ref().zip(row.image).map(|(folder, image)| folder.join(image));
        if self.labelled && !row.has_answer() {
            self.skipped.get_or_insert((row.line, 0)).1 += 1;
            return Ok(None);
        }
        match self.labelled.then(|| row.check_spans()) {
            Some(Err(message)) => Err(Error::row(row.line, message, row.cells)),
            _ => Ok(Some(row)),
        }
    }

    fn place(&self, error: Error) -> Error {
        let sheet = self.sheet_column.and_then(|column| error.cells().get(column));
        let name = sheet.map_or(self.name.clone(), |sheet| format!("{}, sheet {}", self.name, quote(sheet)));
        // JSON that cannot be parsed has no records to count.
        let unit = if error.cause() == crate::Cause::Other { self.unit } else { "line" };
        error.counting(unit).in_file(&name)
    }

    /// Accounts for the rows that were not yielded.
    fn finish(&self) -> Result<()> {
        let note = match (self.skipped, self.count) {
            (Some(_), 0) => {
                return Err(Error::file(
                    "no row has a label, stars or labelled aspects; fill them in, or see --label-column",
                ));
            }
            (Some((line, 1)), _) => format!("skipped 1 row without a label, at {} {line}", self.unit),
            (Some((line, rows)), _) => {
                format!("skipped {rows} rows without a label, the first at {} {line}", self.unit)
            }
            (None, 0) => "there are no rows".into(),
            (None, _) => return Ok(()),
        };
        self.notify.inspect(|notify| notify(&format!("{}: {note}", self.name)));
        Ok(())
    }
}

impl Iterator for Reader {
    type Item = Result<Row, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        while !self.ended {
            let Some(row) = self.rows.next() else {
                self.ended = true;
                return self.finish().err().map(|error| Err(self.place(error)));
            };
            if let Some(row) = row.and_then(|row| self.check(row)).transpose() {
                self.count += 1;
                self.ended = row.as_ref().is_err_and(|error| !error.is_row());
                return Some(row.map_err(|error| self.place(error)));
            }
        }
        None
    }
}

/// Reads a whole file, stopping at the first bad row.
pub fn read_all(path: &Path, options: &Options) -> Result<Vec<Row>, Error> {
    Reader::open(path, options)?.collect()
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
            let row =
                Reader::new(pipe, "-".as_ref(), Setting::Pipe, &options).and_then(|mut rows| rows.next().unwrap());
            assert_eq!(row.map(|row| row.text).map_err(|error| error.to_string()), Ok(text.into()), "{input:?}");
        }
    }
}
