//! Tells a file's format from its name or its first lines.

use std::path::Path;
use std::str::FromStr;

use crate::error::{Error, Result};
use crate::lines::Lines;
use crate::{Options, delimited, jsonl, twitter};

/// A layout of data files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// One JSON object a line.
    Jsonl,
    /// A table with commas, semicolons, tabs or pipes between its cells.
    Csv,
    /// A table with tabs between its cells.
    Tsv,
    /// An Excel workbook.
    Xlsx,
    /// One post a line.
    Lines,
    /// The XML of SemEval-2014 Task 4.
    Semeval,
    /// The `$T$` layouts of the Twitter sets: three lines a target, four with a picture, or TomBERT's TSV.
    Twitter,
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Ok(match name.to_ascii_lowercase().as_str() {
            "jsonl" | "ndjson" | "json" => Self::Jsonl,
            "csv" => Self::Csv,
            "tsv" => Self::Tsv,
            "xlsx" | "xlsm" | "xls" | "ods" => Self::Xlsx,
            "lines" => Self::Lines,
            "semeval" | "xml" => Self::Semeval,
            "twitter" => Self::Twitter,
            _ => {
                let known = "jsonl, csv, tsv, xlsx, lines, semeval or twitter";
                return Err(Error::file(format!("unknown input format {name:?}; use {known}")));
            }
        })
    }
}

impl Format {
    pub(crate) fn from_extension(path: &Path) -> Option<Self> {
        path.extension()?.to_str()?.parse().ok()
    }

    /// Whether the bytes open a ZIP archive (XLSX) or a compound file (XLS), whatever the file is called.
    pub(crate) fn is_workbook(start: &[u8]) -> bool {
        start.starts_with(b"PK\x03\x04") || start.starts_with(b"\xD0\xCF\x11\xE0")
    }

    /// Tells the format from the content. In a pipe only the first line that is not blank is waited for.
    pub(crate) fn sniff(lines: &mut Lines, extension: Option<Self>, options: &Options) -> Result<Self> {
        if let Some(format) = extension.filter(|&format| format != Self::Tsv) {
            return Ok(format);
        }
        let head = lines.peek_filled(if lines.live { 1 } else { 5 })?;
        let Some(first) = head.first().map(|line| line.trim_start()) else {
            return Ok(extension.unwrap_or(Self::Lines));
        };
        Ok(if jsonl::is_record(first) {
            Self::Jsonl
        } else if first.starts_with("<?xml") || first.starts_with("<sentences") {
            Self::Semeval
        } else if twitter::is_layout(&head) {
            Self::Twitter
        } else if let Some(format) = extension {
            format
        } else if options.text_column.is_some() || options.labelled || delimited::has_header(&head) {
            Self::Csv
        } else {
            Self::Lines
        })
    }
}
