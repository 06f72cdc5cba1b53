//! Sentiment, aspects and sarcasm of text in sixteen languages, on any [`Backend`](undertone_nets::Backend).
//!
//! This crate does no I/O: [`Model::open`] takes the bytes of a model file.

mod aspects;
mod embed;
mod error;
mod explain;
pub mod file;
mod finding;
pub mod fusion;
mod judging;
mod model;
pub mod paragraphs;
mod passes;
mod picture;
mod post;
mod posts_and_errors;
mod prompter;
mod results;
mod running;
pub mod sarcasm;
mod sentiment;
pub mod spec;
pub mod taught;
pub mod text;
pub mod transfer;
#[cfg(test)]
mod typescript;
pub mod vagueness;
mod vectors;

pub use error::{Code, Error, Result};
pub use finding::{Clause, Excerpt, Finding, Gist, Meaning, Mention, Tone};
pub use model::{Info, Model, PackSource};
pub use picture::{MAX_PIXELS, Picture};
pub use post::{AspectQuery, Content, MAX_ASPECTS, MAX_NAME_CHARS, MAX_TEXT_CHARS, Options, Post, Units};
pub use posts_and_errors::PostsAndErrors;
pub use prompter::{Prompter, in_passage};
pub use results::{
    ABSENT, Aspect, Aspects, Classification, Embedding, Region, Sarcasm, Sentence, Sentiment, Span, UNKNOWN, Verdict,
    Word,
};
pub use running::{Share, Spread};
pub use taught::Taught;
pub use text::{Legibility, Reason};
pub use vectors::{add, dot, unit};
