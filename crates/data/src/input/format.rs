//! Tells a file's format from its name or its first lines.

use std::path::Path;
use std::str::FromStr;

use super::lines::Lines;
use crate::Options;
use crate::error::{Cause, Error, Result};
use crate::formats::{delimited, json, twitter};

/// A layout of data files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// One JSON object a line, or a JSON document that holds a list of them.
    Json,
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
            "jsonl" | "ndjson" | "json" => Self::Json,
            "csv" => Self::Csv,
            "tsv" => Self::Tsv,
            "xlsx" | "xlsm" | "xlsb" | "xls" | "ods" => Self::Xlsx,
            "lines" => Self::Lines,
            "semeval" | "xml" => Self::Semeval,
            "twitter" => Self::Twitter,
            _ => {
                let known = "json, jsonl, csv, tsv, xlsx, lines, semeval or twitter";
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

    /// Refuses a file whose first bytes are no text.
    pub(crate) fn check_text(start: &[u8]) -> Result<()> {
        // Every other byte is zero where UTF-16 spells Latin letters.
        let is_utf16 = |first: usize| start.len() > 1 && start.iter().skip(first).step_by(2).take(4).all(|&b| b == 0);
        let (cause, message) = if start.starts_with(b"PAR1") && !start.get(4).is_some_and(u8::is_ascii_graphic) {
            (Cause::Unsupported, "this is a Parquet file; export it as CSV or JSON Lines")
        } else if is_utf16(0) != is_utf16(1) {
            (Cause::Encoding, "this is not UTF-8 text; pass --encoding utf-16le or utf-16be for UTF-16")
        } else if start.starts_with(b"%PDF-") || is_binary(start) {
            (Cause::Unsupported, "this is not text or a workbook; unpack it, or export it as CSV, XLSX or JSON")
        } else {
            return Ok(());
        };
        Err(Error::file(message).caused_by(cause))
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
        let starts = |tag: &str| first.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag));
        if starts("<!doctype html") || starts("<html") {
            let message = "this is a web page; export its table as CSV or XLSX";
            return Err(Error::file(message).caused_by(Cause::Unsupported));
        }
        Ok(if json::is_start(first) {
            Self::Json
        } else if first.starts_with("<?xml") || first.starts_with("<sentences") {
            Self::Semeval
        } else if twitter::is_layout(&head) {
            Self::Twitter
        } else if let Some(format) = extension {
            format
        } else if options.text_column.is_some()
            || options.header.is_some()
            || options.labelled
            || delimited::has_header(&head)
        {
            Self::Csv
        } else {
            Self::Lines
        })
    }
}

/// Text has no zero in its first line, and next to no other control characters.
fn is_binary(start: &[u8]) -> bool {
    let is_control = |byte: &&u8| matches!(**byte, 0..=8 | 0x0E..=0x1A);
    start.iter().take_while(|&&byte| byte != b'\n').any(|&byte| byte == 0)
        || start.iter().filter(is_control).count() > 8
}
