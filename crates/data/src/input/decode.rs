//! Turns bytes in a named encoding into UTF-8.

use std::io::{self, BufRead};

use encoding_rs::{DecoderResult, Encoding, UTF_8};

use crate::error::{Error, Result};

pub(crate) type Input = Box<dyn BufRead + Send>;

/// Stands for a malformed sequence. Unlike U+FFFD it is never valid UTF-8, so it cannot pass for the user's text.
const MALFORMED: u8 = 0xFF;
const BUFFER_BYTES: usize = 64 << 10;

/// A buffered stream of UTF-8. A byte-order mark is dropped, and overrides the named encoding.
pub(crate) struct Decoder {
    input: Input,
    decoder: encoding_rs::Decoder,
    buffer: Vec<u8>,
    unread: std::ops::Range<usize>,
    ended: bool,
}

impl Decoder {
    pub fn new(input: Input, name: Option<&str>) -> Result<Self> {
        let encoding = match name {
            None => UTF_8,
            Some(name) => Encoding::for_label_no_replacement(name.as_bytes()).ok_or_else(|| {
                Error::file(format!("unknown encoding {name:?}; try --encoding gb18030, big5 or windows-1252"))
            })?,
        };
        Ok(Self { input, decoder: encoding.new_decoder(), buffer: vec![0; BUFFER_BYTES], unread: 0..0, ended: false })
    }

    pub fn encoding(&self) -> &'static str {
        self.decoder.encoding().name()
    }

    /// The bytes at hand, waiting only if there are none. Empty at the end of the input.
    pub fn fill(&mut self) -> io::Result<&[u8]> {
        while self.unread.is_empty() && !self.ended {
            let bytes = match self.input.fill_buf() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                other => other?,
            };
            self.ended = bytes.is_empty();
            let room = &mut self.buffer[..BUFFER_BYTES - 1];
            let (result, read, mut written) = self.decoder.decode_to_utf8_without_replacement(bytes, room, self.ended);
            self.input.consume(read);
            if let DecoderResult::Malformed(..) = result {
                self.buffer[written] = MALFORMED;
                written += 1;
            }
            self.unread = 0..written;
        }
        Ok(&self.buffer[self.unread.clone()])
    }

    pub fn consume(&mut self, bytes: usize) {
        self.unread.start += bytes;
    }
}
