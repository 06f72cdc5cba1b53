//! Trains, scores and exports undertone's models, on candle.
//!
//! [`Run`] is the whole path from files to a model file. The networks and the text preparation are those of inference.

mod atomic;
mod backend;
mod base;
mod by_id;
mod checkpoint;
mod compounds;
mod dataset;
mod dev;
mod distil;
pub mod eval;
mod examples;
pub mod export;
mod heads;
mod hub;
mod labels;
mod learner;
mod loss;
mod memo;
pub mod metrics;
mod optimizer;
mod pins;
mod prepare;
mod progress;
pub mod recipe;
mod run;
mod schedule;
mod teacher;
mod variables;
mod verbalizer;
mod vocabulary;

pub use backend::{Candle, Mode, Precision};
pub use base::Base;
pub use checkpoint::Checkpoint;
pub use examples::{Answer, EmbeddingTarget, Example};
pub use heads::study::{Trial, Variant};
pub use heads::timm::open_vision;
pub use learner::Learner;
pub use optimizer::Rates;
pub use run::{BuiltIn, Outcome, Run};
pub use variables::{Tensors, Variables};
