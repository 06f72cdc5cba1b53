//! What a user can say about how a file is read.

use std::path::PathBuf;

use crate::Format;

/// How to read a file. The default finds everything from the file itself, and reads no answers.
///
/// A column is given by its name, by its position from 1, or as a path into JSON such as `data.text`.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The column that holds the text. No title is then looked for.
    pub text_column: Option<String>,
    /// The columns that are read before the text, as its title.
    pub title_columns: Vec<String>,
    /// The column that holds the answer; no other is then read as one.
    pub label_column: Option<String>,
    /// The column that holds the date.
    pub date_column: Option<String>,
    /// The column that holds the group, such as the product.
    pub group_column: Option<String>,
    /// The sheets of a workbook to read one after another, or the list in a JSON file.
    pub sheets: Vec<String>,
    /// The line or row that holds the columns' names, counted from 1; 0 if none does.
    pub header: Option<usize>,
    /// What stands between a table's cells.
    pub delimiter: Option<Delimiter>,
    /// Whether quotation marks in a table are ordinary text.
    pub plain_quotes: bool,
    /// A WHATWG encoding label, such as `gb18030`. The default is UTF-8.
    pub encoding: Option<String>,
    /// Overrides what the extension and the content say.
    pub input_format: Option<Format>,
    /// The folder that pictures' paths are relative to. The default is the file's own.
    pub pictures: Option<PathBuf>,
    /// Whether rows are read as if they had no picture.
    pub no_pictures: bool,
    /// Whether answers are read, as for training and evaluation. Rows without one are skipped.
    pub labelled: bool,
    /// Is told, in one sentence, which sheet and columns were taken, and how many rows were skipped.
    pub notify: Option<fn(&str)>,
}

/// What stands between a table's cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delimiter {
    /// An ASCII character.
    Byte(u8),
    /// Nothing: the table has one column.
    None,
}
