//! Sentiment and aspects of English, Chinese and Vietnamese text, on any [`Backend`](undertone_nets::Backend).
//!
//! This crate does no I/O: [`Model::open`] takes the bytes of a model file.

mod aspects;
mod error;
mod explain;
pub mod file;
mod model;
mod post;
mod reader;
mod results;
mod sentiment;
pub mod spec;
pub mod text;

pub use error::{Code, Error, Result};
pub use model::{Info, Model};
pub use post::{AspectQuery, MAX_ASPECTS, MAX_NAME_CHARS, MAX_TEXT_CHARS, Options, Post, Units};
pub use reader::Reader;
pub use results::{ABSENT, Aspect, Aspects, Sentence, Sentiment, Span, UNKNOWN, Verdict, Word};
