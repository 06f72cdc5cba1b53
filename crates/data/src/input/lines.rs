//! Numbered lines of bounded length, with look-ahead.

use std::collections::VecDeque;

use super::decode::Decoder;
use crate::error::{Cause, Error, Result};

/// The longest row. It bounds the memory that a file without line ends, or with an open quote, can take.
pub(crate) const MAX_ROW_BYTES: usize = 16 << 20;
/// The most that is held in memory of a format that is read whole.
const MAX_WHOLE_MB: usize = 400;
/// How many lines or rows are looked at to tell a file's shape.
pub(crate) const SAMPLE: usize = 200;

/// Refuses a JSON document or an unpacked workbook that is too large.
pub(crate) fn check_whole_size(bytes: u64) -> Result<()> {
    if bytes <= MAX_WHOLE_MB as u64 * 1_000_000 {
        return Ok(());
    }
    let message = format!("it holds more than {MAX_WHOLE_MB} MB; split it, or save it as CSV or JSON Lines");
    Err(Error::file(message).caused_by(Cause::TooLarge(MAX_WHOLE_MB)))
}

#[derive(Clone)]
pub(crate) struct Line {
    pub number: usize,
    /// Without its line end.
    pub text: String,
    /// The encoding that the line breaks, if any; `text` then holds replacement characters.
    pub invalid: Option<&'static str>,
}

impl Line {
    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    /// Refuses a line with invalid bytes.
    pub fn check(&self) -> Result<()> {
        self.invalid.map_or(Ok(()), |encoding| Err(invalid_bytes(self.number, encoding, vec![self.text.clone()])))
    }
}

pub(crate) fn invalid_bytes(line: usize, encoding: &str, cells: Vec<String>) -> Error {
    let fix = "pass --encoding with the file's encoding, such as gb18030, big5, windows-1252 or windows-1258";
    Error::row(line, format!("the text is not valid {encoding}; {fix}"), cells).caused_by(Cause::Encoding)
}

#[derive(Default)]
pub(crate) struct Lines {
    decoder: Option<Decoder>,
    ahead: VecDeque<Line>,
    count: usize,
    after_cr: bool,
    /// Whether a lone CR ends a line. The first line end decides, so that a stray CR in a post does not split it.
    cr_ends: Option<bool>,
    /// Whether the input is a pipe or a terminal, where looking ahead holds back results.
    pub live: bool,
}

impl Lines {
    pub fn new(decoder: Decoder, live: bool) -> Self {
        Self { decoder: Some(decoder), live, ..Self::default() }
    }

    /// A copy of the lines that have been peeked at, for a trial reading.
    pub fn peeked(&self) -> Self {
        Self { ahead: self.ahead.clone(), ..Self::default() }
    }

    pub fn next(&mut self) -> Result<Option<Line>> {
        self.ahead.pop_front().map_or_else(|| self.read(), |line| Ok(Some(line)))
    }

    pub fn next_filled(&mut self) -> Result<Option<Line>> {
        loop {
            match self.next()? {
                Some(line) if line.is_blank() => {}
                other => return Ok(other),
            }
        }
    }

    /// The line `n` places ahead, if it is within the sample.
    pub fn peek(&mut self, n: usize) -> Result<Option<&Line>> {
        while self.ahead.len() <= n && n < SAMPLE {
            if self.ahead.iter().map(|line| line.text.len()).sum::<usize>() > MAX_ROW_BYTES {
                break;
            }
            let Some(line) = self.read()? else { break };
            self.ahead.push_back(line);
        }
        Ok(self.ahead.get(n))
    }

    /// The text of the next `count` lines that are not blank, or of as many as the sample holds.
    pub fn peek_filled(&mut self, count: usize) -> Result<Vec<String>> {
        let mut texts = Vec::new();
        for n in 0.. {
            let Some(line) = self.peek(n)? else { break };
            if !line.is_blank() {
                texts.push(line.text.clone());
            }
            if texts.len() == count {
                break;
            }
        }
        Ok(texts)
    }

    pub fn put_back(&mut self, lines: Vec<Line>) {
        lines.into_iter().rev().for_each(|line| self.ahead.push_front(line));
    }

    fn read(&mut self) -> Result<Option<Line>> {
        let Some(decoder) = &mut self.decoder else { return Ok(None) };
        let number = self.count + 1;
        let mut bytes = Vec::new();
        loop {
            let chunk = decoder.fill().map_err(Error::io)?;
            let Some(&first) = chunk.first() else {
                if bytes.is_empty() {
                    return Ok(None);
                }
                break;
            };
            // The LF of a CRLF is dropped here, with the next line, so that a CR never waits for more input.
            if std::mem::take(&mut self.after_cr) {
                self.cr_ends.get_or_insert(first != b'\n');
                if first == b'\n' {
                    decoder.consume(1);
                    continue;
                }
            }
            let cr_ends = self.cr_ends != Some(false);
            let end = memchr::memchr2(b'\n', if cr_ends { b'\r' } else { b'\n' }, chunk);
            bytes.extend_from_slice(&chunk[..end.unwrap_or(chunk.len())]);
            if number == 1 && matches!(bytes.first(), Some(b'[' | b'{')) {
                // A whole JSON document is often one line.
                check_whole_size(bytes.len() as u64)?;
            } else if bytes.len() > MAX_ROW_BYTES {
                return Err(Error::fatal(number, "the row is over 16 MB; put each post on a line of its own"));
            }
            self.after_cr = end.is_some_and(|end| chunk[end] == b'\r');
            let used = end.map_or(chunk.len(), |end| end + 1);
            decoder.consume(used);
            if end.is_some() {
                if !self.after_cr {
                    self.cr_ends.get_or_insert(false);
                }
                break;
            }
        }
        while bytes.pop_if(|byte| *byte == b'\r').is_some() {}
        self.count = number;
        let (mut text, invalid) = match String::from_utf8(bytes) {
            Ok(text) => (text, None),
            Err(error) => (String::from_utf8_lossy(error.as_bytes()).into_owned(), Some(decoder.encoding())),
        };
        // Files joined by `cat` keep their byte-order marks.
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        Ok(Some(Line { number, text, invalid }))
    }
}
